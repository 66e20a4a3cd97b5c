package tree

// A Language says how one of the syntaxes with brackets and quotes differs from the rest.
type Language struct {
	slashComments  bool // both // and /* */
	nestedComments bool
	hashComments   bool
	regexps        bool // between slashes
	heredocs       bool
	tripleQuotes   bool
	prefixes       bool   // letters or signs before a quote, as in f"..." and @"..."
	quotes         string // the characters that open a string
	longQuotes     string // those whose strings may span lines
	// In a string opened by one of codeQuotes, codeOpener starts an expression that ends at }.
	codeQuotes, codeOpener string
	dollarNames            bool // and so does $name

	lineEnds  bool // a statement ends with its line
	indented  bool // blocks have no braces, so no line in braces ends a statement
	rockets   bool // key => value
	blocks    bool // resource "type" "name" { ... }, and - in names
	typeLast  bool // var name string
	mustParse bool // the reader knows the whole grammar, so that a fault is the text's
}

// The languages. JSON may have comments and trailing commas.
var (
	JSON       = &Language{slashComments: true, hashComments: true, quotes: `"'`, mustParse: true}
	HCL        = &Language{slashComments: true, hashComments: true, heredocs: true, quotes: `"`, codeQuotes: `"`, codeOpener: "${", lineEnds: true, blocks: true, mustParse: true}
	Java       = &Language{slashComments: true, tripleQuotes: true, quotes: `"'`}
	Kotlin     = &Language{slashComments: true, nestedComments: true, tripleQuotes: true, prefixes: true, quotes: "\"'`", codeQuotes: `"`, codeOpener: "${", dollarNames: true, lineEnds: true}
	Groovy     = &Language{slashComments: true, regexps: true, tripleQuotes: true, quotes: `"'`, codeQuotes: `"`, codeOpener: "${", dollarNames: true, lineEnds: true}
	CSharp     = &Language{slashComments: true, hashComments: true, tripleQuotes: true, prefixes: true, quotes: `"'`}
	JavaScript = &Language{slashComments: true, regexps: true, quotes: "\"'`", longQuotes: "`", codeQuotes: "`", codeOpener: "${", lineEnds: true}
	Python     = &Language{hashComments: true, tripleQuotes: true, prefixes: true, quotes: `"'`, lineEnds: true, indented: true}
	Ruby       = &Language{hashComments: true, regexps: true, heredocs: true, quotes: `"'`, codeQuotes: `"`, codeOpener: "#{", lineEnds: true, rockets: true}
)

// Read reads a text in the language.
func (l *Language) Read(text string) Document {
	lex := &lexer{Language: l, text: text}
	d := parse(l, text, lex.next)
	if lex.fault != nil && l.mustParse { // it is the cause of any that the parser found
		d.Fault = lex.fault
	}
	return d
}
