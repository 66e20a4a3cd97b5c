package find

import (
	"path"
	"regexp"
	"strings"
)

// A kind is a sort of file that can hold schedules.
type kind struct {
	marks [][]byte    // a file with none of them is not parsed; nil parses every file
	read  func(*file) // nil for crontabs, which are streamed
}

func marks(words ...string) (list [][]byte) {
	for _, word := range words {
		list = append(list, []byte(word))
	}
	return list
}

var (
	crontabKind       = kind{}
	likelyCrontabKind = kind{} // one only if its first job looks like a job
	manifestKind      = kind{marks("Cron", "AWS::", "schedule"), readManifest}
	jsonKind          = kind{marks("CronJob", "CronWorkflow", "AWS::", `"functions"`), readManifest}
	workflowKind      = kind{marks("cron", "schedule"), readWorkflow}
	valuesKind        = kind{nil, readValues}
	terraformKind     = kind{marks("cron(", "rate(", "schedule"), readTerraform}
	terraformJSONKind = kind{marks("cron(", "rate(", "schedule_expression"), readTerraformJSON}
	springKind        = kind{marks("Scheduled"), readSpring}
	timerKind         = kind{nil, readTimer}
	wranglerTOMLKind  = kind{marks("crons"), readWranglerTOML}
	wranglerJSONKind  = kind{marks("crons"), readWranglerJSON}
)

// kindOf goes by names alone, and returns nil for a file of no kind. dir is
// absolute, with slashes.
func kindOf(dir, name string) *kind {
	name, _ = cutTemplateSuffix(strings.ToLower(name))
	parent := path.Base(dir)
	switch extension := path.Ext(name); extension {
	case ".yaml", ".yml":
		switch {
		case strings.HasSuffix(dir, "/.github/workflows"):
			return &workflowKind
		case strings.Contains(name, "values") || parent == "values":
			return &valuesKind
		}
		return &manifestKind
	case ".json", ".jsonc":
		if strings.HasPrefix(name, "wrangler") {
			return &wranglerJSONKind
		} else if strings.HasSuffix(name, ".tf.json") || strings.HasSuffix(name, ".tfvars.json") {
			return &terraformJSONKind
		}
		return &jsonKind
	case ".toml":
		if strings.HasPrefix(name, "wrangler") {
			return &wranglerTOMLKind
		}
	case ".template", ".tpl":
		if !strings.Contains(name, "crontab") && parent != "cron.d" {
			return &manifestKind
		}
	case ".tf", ".tfvars", ".tofu":
		return &terraformKind
	case ".hcl":
		if name == "terragrunt.hcl" {
			return &terraformKind
		}
	case ".java", ".kt":
		return &springKind
	case ".timer":
		return &timerKind
	case ".conf":
		if strings.HasSuffix(parent, ".timer.d") {
			return &timerKind
		}
	case "", ".crontab":
		if notForCron.MatchString(name) {
			return nil
		} else if extension != "" || name == "crontab" || parent == "cron.d" || parent == "crontabs" {
			return &crontabKind
		}
	}
	if (strings.Contains(name, "cron") && crontabName.MatchString(name) || parent == "cron.d" || parent == "crontabs" || parent == "cron") &&
		!notForCron.MatchString(name) {
		return &likelyCrontabKind
	}
	return nil
}

var (
	crontabName = regexp.MustCompile(`crontab|(^|[._-])cron(s|\.?d|-?jobs?|file)?(\.(txt|conf|cfg|tab))?$`)
	notForCron  = regexp.MustCompile(`^(\.|readme|licen[cs]e|makefile|dockerfile|owners)|(~|\.md|\.rst|\.adoc|\.bak|\.orig|\.\d)$`)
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
