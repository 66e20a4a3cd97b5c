package find

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	cronKind = regexp.MustCompile(`^[^#]*\bkind"?\s*:[\s\pZ]*["']?Cron(Job|Workflow)\b`)
	awsType  = regexp.MustCompile(`^[^#]*Type"?\s*:\s*["']?AWS::`)
	// A function's event, in a file that a serverless.yml includes.
	serverlessEvent = regexp.MustCompile(`- schedule:\s*((rate|name|method):|["']?(cron|rate)\()`)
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

// isTemplate reports whether actions stand outside the strings of a document, given
// what parse made of it. Those that YAML takes are mappings with a mapping for a key.
func (d document) isTemplate(root *yaml.Node, err error) bool {
	if !containsAny(d.source, "{{", "{%") {
		return false
	}
	template := err != nil
	(&branch{Node: root}).visit(func(b *branch) bool {
		template = template || b.Kind == yaml.MappingNode && len(b.Content) > 0 && b.Content[0].Kind == yaml.MappingNode
		return !template
	})
	return template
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
		template := d.isTemplate(root, err)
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
