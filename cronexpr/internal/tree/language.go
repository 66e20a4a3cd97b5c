package tree

// A Language says how one of the syntaxes with brackets and quotes differs from the rest.
type Language struct {
	slashComments  bool // both // and /* */
	nestedComments bool
	hashComments   bool
	regexps        bool // regular expressions between slashes
	heredocs       bool
	tripleQuotes   bool
	prefixes       bool   // letters or signs before a quote, as in f"..." and @"..."
	quotes         string // the characters that open a string
	longQuotes     string // those whose strings may span lines
	// In a string opened by one of codeQuotes, codeOpener starts an expression that ends at }.
	codeQuotes, codeOpener string
	dollarNames            bool // in such a string, $name is an expression too

	lineEnds      bool // a statement ends with its line
	indented      bool // braces hold only values, so a line end within them ends nothing
	hashRockets   bool // Ruby's key => value, and with it :symbols and =begin comments
	namedBlocks   bool // resource "type" "name" { ... }, and - in names
	typeLast      bool // var name string
	reportsFaults bool // the reader knows the whole grammar, so what it cannot read is wrong
}

// The languages. JSON may have comments and trailing commas.
var (
	JSON       = &Language{slashComments: true, hashComments: true, quotes: `"'`, reportsFaults: true}
	HCL        = &Language{slashComments: true, hashComments: true, heredocs: true, quotes: `"`, codeQuotes: `"`, codeOpener: "${", lineEnds: true, namedBlocks: true, reportsFaults: true}
	Java       = &Language{slashComments: true, tripleQuotes: true, quotes: `"'`}
	Kotlin     = &Language{slashComments: true, nestedComments: true, tripleQuotes: true, prefixes: true, quotes: "\"'`", codeQuotes: `"`, codeOpener: "${", dollarNames: true, lineEnds: true}
	Groovy     = &Language{slashComments: true, regexps: true, tripleQuotes: true, quotes: `"'`, codeQuotes: `"`, codeOpener: "${", dollarNames: true, lineEnds: true}
	CSharp     = &Language{slashComments: true, hashComments: true, tripleQuotes: true, prefixes: true, quotes: `"'`}
	JavaScript = &Language{slashComments: true, regexps: true, quotes: "\"'`", longQuotes: "`", codeQuotes: "`", codeOpener: "${", lineEnds: true}
	Python     = &Language{hashComments: true, tripleQuotes: true, prefixes: true, quotes: `"'`, lineEnds: true, indented: true}
	Ruby       = &Language{hashComments: true, regexps: true, heredocs: true, quotes: `"'`, codeQuotes: `"`, codeOpener: "#{", lineEnds: true, hashRockets: true}
)

// Read reads a text in the language.
func (l *Language) Read(text string) Document {
	lex := &lexer{Language: l, text: text}
	d := parse(l, text, lex.next)
	if lex.fault != nil && l.reportsFaults { // it comes first: an unclosed string also leaves brackets unclosed
		d.Fault = lex.fault
	}
	return d
}
