package find

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	cronKind = regexp.MustCompile(`^[^#]*\bkind"?\s*:[\s\pZ]*["']?Cron(Job|Workflow)\b`)
	awsType  = regexp.MustCompile(`^[^#]*Type"?\s*:\s*["']?AWS::`)
	// A function's event, in a file that a serverless.yml includes.
	serverlessEvent = regexp.MustCompile(`- schedule:\s*((rate|name|method):|["']?(cron|rate)\()`)
	// An action that opens a value or a line, where YAML would see a mapping.
	bareAction = regexp.MustCompile(`(?m)(^|: |- )\s*\{[{%]`)
)

// hasLine tries a pattern on the lines that have a word, which is much faster than
// trying it on all.
func (d document) hasLine(word string, pattern *regexp.Regexp) bool {
	for line := range strings.Lines(d.source) {
		if strings.Contains(line, word) && pattern.MatchString(line) {
			return true
		}
	}
	return false
}

// readManifest reads YAML or JSON whose name does not tell whose it is.
func readManifest(f *file) {
	serverless := strings.HasPrefix(filepath.Base(f.path), "serverless")
	for d := range f.documents() {
		// A definition names the kind that it defines, and can be very large.
		kubernetes := d.hasLine("Cron", cronKind) && !containsAny("\n"+d.source, "\nkind: CustomResourceDefinition")
		aws := serverless && strings.Contains(d.source, "schedule") || serverlessEvent.MatchString(d.source) ||
			d.hasLine("AWS::", awsType) && containsAny(d.source, "cron(", "rate(", "Schedule")
		workflow := f.named && containsAny(d.source, "\njobs:") && containsAny(d.source, "cron:")
		if !kubernetes && !aws && !workflow {
			continue
		}
		root, err := d.parse()
		template := strings.Contains(d.source, "{{") && err != nil || containsAny(d.source, "{{", "{%") && bareAction.MatchString(d.source)
		switch {
		case errors.Is(err, errTooLarge):
			d.report(err)
		case kubernetes && template:
			d.kubernetesTemplate()
		case aws && template && err != nil:
			d.awsTemplate()
		case err != nil:
			d.report(err)
		default:
			if kubernetes {
				d.kubernetes(root)
			}
			if aws {
				d.aws(root)
			}
			if workflow {
				d.workflow(root)
			}
		}
	}
}
