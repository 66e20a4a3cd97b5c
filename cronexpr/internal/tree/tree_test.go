package tree

import (
	"fmt"
	"strings"
	"testing"
)

// show writes a tree on one line.
func show(n *Node) string {
	var children []string
	for _, child := range n.Children {
		children = append(children, show(child))
	}
	inside := strings.Join(children, " ")
	text := map[Kind]string{
		String: fmt.Sprintf("%q", n.Text), Bare: n.Text, Null: "null", Name: n.Text, Call: n.Text + "(" + inside + ")",
		Map: n.Text + "{" + inside + "}", List: "[" + inside + "]",
		Join: "join<" + inside + ">", Choice: "choice<" + inside + ">", Other: "other<" + inside + ">", Line: "line<" + inside + ">",
	}[n.Kind]
	if n.Key != "" {
		return n.Key + "=" + text
	}
	return text
}

var readers = map[string]func(string) Document{
	"yaml": YAML, "outline": Outline, "json": JSON.Read, "toml": TOML, "hcl": HCL.Read, "lines": Lines, "properties": Properties, "go": Go, "java": Java.Read,
	"kotlin": Kotlin.Read, "groovy": Groovy.Read, "c#": CSharp.Read, "js": JavaScript.Read, "python": Python.Read, "ruby": Ruby.Read,
}

var cases = []struct{ reader, text, want string }{
	{"yaml", "a: &x 1\nb: [*x, ~, 'c']\nd: !Ref e", `{a=1 b=[*x null "c"] d=Ref("e")}`},
	{"yaml", "a: {{ .b | quote }}\n{{- if .c }}\nd: e\n{{- end }}", `{a="{{ .b | quote }}" d="e"}`},
	{"yaml", "a: * b\nc: d", `{a="* b" c="d"} fault`},
	{"outline", "a:\n- b: 1 # c\n  d: |\n    e: f\n- [g, '{{ h }}']\n<% if i %>j:\n  'k'", `{a=[{b="1" d="e: f"} ["g" "{{ h }}"]] j="k"}`},
	{"outline", "{{/* a: {{ b }}\nc: d */}}\n{{ $e }}:\n  f: g", `{{{ $e }}={f="g"}}`},
	{"json", `/* a */ {"b": [1, "c//d",], "e": null}`, `{b=[1 "c//d"] e=null}`},
	{"json", `{"a": ["b"}`, `{a=["b"]} fault`},
	{"toml", "a.b = 'c'\n[[d]]\ne = [1]\n[[d]]\n[d.f]\ng = {h = 'i'}", `{a={b="c"} d=[{e=[1]} {f={g={h="i"}}}]}`},
	{"hcl", "a \"b\" {\n c-d = e ? \"f${g.h}\" : i[\"j\"]\n k = <<-L\n m\n L\n}", `{a={b={c-d=choice<join<"f" g.h ""> i.j> k=" m\n"}}}`},
	{"hcl", "a = \"b\nc = 1", `{a="b" c=1} fault`},
	{"lines", "# a=b\nexport C=\"d e\" # f\ng.h: i j\nk --l 'm' \"n\"", `{C="d e" g.h="i j" line<--l="m" "n">}`},
	{"properties", "a b c\nd:e\n# f \\\ng = \\\n  h \\\n  !i\\\n\nj\tk\\#l\\\\\nm=n\\", `{a="b c" d="e" g="h !i" j="k#l" m="n"}`},
	{"go", "var a string = `b`\nc := d.E(\"f\"+g, &H{I: 1})", `{a="b" c=d.E(join<"f" g> H{I=1})}`},
	{"java", `class A extends B { @C(d = "e") String f = 2 * 3; }`, `{A={@C(d="e") f=other<2 3>}}`},
	{"kotlin", "object A : B() { val c: String? = \"\\${d} $e\" }", `{A={c=join<"${d} " e "">}}`},
	{"groovy", "a { b 'c' }", `{a{other<b "c">}}`},
	{"c#", `A.B<C>(@"d\", e: $"{f}{{");`, `{A.B("d\\" e=join<"" f "{">)}`},
	{"js", "const a = /[/']/\nif (b === 'c') d(`${e}`)\n  .f('g')", `{a=/[/']/ other<if(other<b>) d(join<"" e "">) f("g")>}`},
	{"python", "a: str = 'b' if c else r'd'\ne(\n  f='''g\n''')", `{a=choice<"b" "d"> e(f="g\n")}`},
	{"ruby", "a = { :b => \"#{c}\", d: 'e'.freeze }", `{a={b=join<"" c ""> d="e"}}`},
}

func TestReaders(t *testing.T) {
	for _, c := range cases {
		d := readers[c.reader](c.text)
		got := show(d.Root)
		if d.Fault != nil {
			got += " fault"
		}
		if got != c.want {
			t.Errorf("%s %q:\n got %s\nwant %s", c.reader, c.text, got, c.want)
		}
	}
}

func TestGetFollowsMerges(t *testing.T) {
	text := "m0: &m0 {a: 1}\n"
	for i := range 60 { // were each merge followed, a missing key would never be reported
		text += fmt.Sprintf("m%d: &m%[1]d {<<: [*m%d, *m%[2]d]}\n", i+1, i)
	}
	root := YAML(text).Root
	if got := root.Get("m60", "a").Scalar(); got != "1" || root.Get("m60", "b") != nil {
		t.Errorf("got %q", got)
	}
}

func TestLargeYAMLIsRead(t *testing.T) {
	for _, text := range []string{"a: b\n" + strings.Repeat("c: d\n", maxParsed/4), `{"a": "b"` + strings.Repeat(" ", maxParsed) + "}"} {
		if d := YAML(text); d.Fault != nil || d.Root.Get("a").Scalar() != "b" {
			t.Errorf("%.20q: %+v", text, d.Fault)
		}
	}
}

// FuzzReaders holds that every node lies within the text and knows its parent.
func FuzzReaders(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, read := range readers {
			for n := range read(text).Root.All() {
				if n.Start < 0 || n.End < n.Start || n.End > len(text) || n.Parent != nil && n.Sibling(0) != n {
					t.Errorf("%s: %+v", name, n)
				}
			}
		}
	})
}

func TestPropertiesKeepQuotesAndTrailingComments(t *testing.T) {
	for text, want := range map[string]string{
		`a="0 9 * * *"`:       `"0 9 * * *"`,
		"a=0 9 * * * # daily": "0 9 * * * # daily",
		"a = 0 9 * * *  \r\n": "0 9 * * *",
	} {
		if got := Properties(text).Root.Children[0].Text; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOutlineSkipsAnyBlanksAfterAnAnchor(t *testing.T) {
	for text, want := range map[string]string{
		"a: &x   \"0 9 * * *\"\n": "0 9 * * *",
		"a: &x\t0 9 * * *\n":      "0 9 * * *",
		"a: &x  \n":               "",
	} {
		if got := Outline(text).Root.Children[0].Text; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
