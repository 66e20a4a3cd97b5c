package find

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A format is a syntax, as a bit so that a row of the table can name several.
type format uint16

const (
	inYAML format = 1 << iota
	inJSON
	inTOML
	inHCL
	inLines
	inGo
	inJava
	inKotlin
	inGroovy
	inCSharp
	inJavaScript
	inPython
	inRuby
	inTimer

	inData = inYAML | inJSON | inTOML
	inJVM  = inJava | inKotlin | inGroovy
	inCode = inGo | inJVM | inCSharp | inJavaScript | inPython | inRuby
)

var readers = map[format]func(string) tree.Document{
	inYAML: tree.YAML, inJSON: tree.JSON.Read, inTOML: tree.TOML, inHCL: tree.HCL.Read, inLines: tree.Lines,
	inGo: tree.Go, inJava: tree.Java.Read, inKotlin: tree.Kotlin.Read, inGroovy: tree.Groovy.Read, inCSharp: tree.CSharp.Read,
	inJavaScript: tree.JavaScript.Read, inPython: tree.Python.Read, inRuby: tree.Ruby.Read,
}

var extensions = map[string]format{
	".yaml": inYAML, ".yml": inYAML, ".template": inYAML, ".tpl": inYAML,
	".json": inJSON, ".jsonc": inJSON, ".json5": inJSON, ".toml": inTOML,
	".tf": inHCL, ".tfvars": inHCL, ".tofu": inHCL, ".hcl": inHCL, ".nomad": inHCL,
	".properties": inLines, ".env": inLines, ".ini": inLines, ".cfg": inLines, ".conf": inLines,
	".sh": inLines, ".bash": inLines, ".zsh": inLines, ".dockerfile": inLines,
	".go": inGo, ".java": inJava, ".kt": inKotlin, ".kts": inKotlin, ".groovy": inGroovy, ".jenkinsfile": inGroovy, ".cs": inCSharp,
	".js": inJavaScript, ".jsx": inJavaScript, ".mjs": inJavaScript, ".cjs": inJavaScript,
	".ts": inJavaScript, ".tsx": inJavaScript, ".vue": inJavaScript, ".svelte": inJavaScript, ".mts": inJavaScript, ".cts": inJavaScript,
	".py": inPython, ".rb": inRuby, ".rake": inRuby, ".timer": inTimer,
}

// A kind is what a file's name says of it. The zero kind holds no schedules.
type kind struct {
	format     format
	crontab    likelihood
	template   bool // its name has a suffix such as .j2
	properties bool // its lines follow Java's rules
	script     bool // it has no extension, so its first line has to name its language
}

type likelihood uint8

const (
	no    likelihood = iota
	maybe            // if its first job looks like a job
	yes
)

// kindOf goes by names alone. dir is absolute, with slashes.
func kindOf(dir, name string) kind {
	name, template := cutTemplateSuffix(strings.ToLower(name))
	parent, extension := path.Base(dir), path.Ext(name)
	k := kind{format: extensions[extension], template: template, properties: extension == ".properties"}
	switch stem, _, _ := strings.Cut(name, "."); {
	case extension == ".conf" && strings.HasSuffix(parent, ".timer.d"):
		k.format = inTimer
	case k.format != 0:
	case strings.HasPrefix(name, "jenkinsfile"):
		k.format = inGroovy
	case stem == "dockerfile", stem == "containerfile", strings.HasPrefix(name, ".env."):
		k.format = inLines
	case extension == "":
		k.format, k.script = inLines, true
	}

	inCronDirectory := parent == "cron.d" || parent == "crontabs"
	switch {
	case !inCronDirectory && parent != "cron" && !strings.Contains(name, "cron"), notForCron().MatchString(name):
	case extension == ".crontab", name == "crontab", extension == "" && inCronDirectory:
		k.crontab = yes
	case inCronDirectory, parent == "cron", crontabName().MatchString(name):
		k.crontab = maybe
	}
	if k.format == 0 && k.crontab == no {
		return kind{}
	}
	return k
}

var (
	crontabName = syntax.Pattern(`crontab|(^|[._-])cron(s|\.?d|-?jobs?|file)?(\.(txt|conf|cfg|tab))?$`)
	notForCron  = syntax.Pattern(`^(\.|readme|licen[cs]e|makefile|dockerfile|owners)|(~|\.md|\.rst|\.adoc|\.bak|\.orig|\.\d)$`)
)

// cutTemplateSuffix takes backup.timer.j2 for a backup.timer with placeholders.
func cutTemplateSuffix(name string) (string, bool) {
	extension := path.Ext(name)
	inner := strings.TrimSuffix(name, extension)
	switch extension {
	case ".j2", ".jinja", ".jinja2", ".erb", ".epp", ".tmpl", ".gotmpl", ".tftpl", ".in":
		return inner, true
	case ".tpl", ".template": // alone, they are Helm's and CloudFormation's
		if path.Ext(inner) != "" {
			return inner, true
		}
	}
	return name, false
}

// runsNothing reports whether a directory holds tests, prose or other people's
// code. parent is the name of the directory that holds it and its siblings.
func runsNothing(name, parent string, siblings []fs.DirEntry) bool {
	switch strings.ToLower(name) {
	case "vendor", "node_modules", "third_party", "bower_components", "site-packages", ".terraform", ".yarn",
		"tests", "__tests__", "__mocks__", "__snapshots__", "testdata", "test-data", "test_data", "fixtures", "__fixtures__", "e2e", "cypress",
		"locales", "i18n", "translations":
		return true
	case "docs", "doc": // of the whole project, and not a service of that name
		return slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return e.Name() == ".git" })
	case "test": // unless it is an environment among others
		return !holdsEnvironments(parent) && !slices.ContainsFunc(siblings, func(e fs.DirEntry) bool {
			return e.IsDir() && environmentName().MatchString(e.Name()) && containsAny(e.Name(), "pr", "st") && !strings.HasPrefix(e.Name(), "test")
		})
	}
	return strings.HasSuffix(name, ".Tests") || strings.HasSuffix(name, ".Test")
}

// isTestOrBundle reports whether a source file's name says that it is a test, or minified.
func isTestOrBundle(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return strings.HasPrefix(name, "test_") || stem == "tests" || stem == "conftest" || slices.ContainsFunc(
		[]string{"_test", "_spec", ".test", ".spec", "-spec", ".stories", ".min", "Test", "Tests"},
		func(suffix string) bool { return strings.HasSuffix(stem, suffix) })
}
