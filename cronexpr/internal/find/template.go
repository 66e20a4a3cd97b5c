package find

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A setting is a line of YAML that has a key or is an item. A template is not
// YAML until it is filled in, so it is read by its indentation.
type setting struct {
	key    string // "-" for an item that is a scalar
	value  string // as written
	offset int    // of the value, in the file
	indent int
	up     *setting
}

var (
	settingLine = regexp.MustCompile(`^( *)(- +)?(?:["']?([\w./-]+)["']?:(?:\s+|$))?`)
	// Helm's comments and Jinja's, from the start of a line.
	templateComment = regexp.MustCompile(`(?ms)^ *(\{\{-? ?/\*.*?\*/|\{#.*?#\})`)
	// The rest of such a value is on other lines.
	goesOn = regexp.MustCompile(`^($|[|>]|\*\w|&\S+ +[|>])`)
)

func (d document) settings() iter.Seq[*setting] {
	return func(yield func(*setting) bool) {
		top := &setting{indent: -1}
		offset := d.start
		source := templateComment.ReplaceAllStringFunc(d.source, func(comment string) string { return strings.Repeat("#", len(comment)) })
		for line := range strings.Lines(source) {
			m := settingLine.FindStringSubmatch(line)
			s := &setting{key: m[3], value: strings.TrimSpace(line[len(m[0]):]), offset: offset + len(m[0]), indent: len(m[1])}
			if offset += len(line); strings.HasPrefix(s.value, "#") {
				s.value = ""
			}
			if !d.spend(1) || offset-d.start > maxDocument {
				return
			}
			if m[2] != "" { // an item may stand right under its key
				for top.indent > s.indent {
					top = top.up
				}
				item := &setting{"-", s.value, s.offset, s.indent + 1, top}
				if top, s.indent = item, s.indent+len(m[2]); s.key == "" && !yield(item) {
					return
				}
			}
			if s.key == "" {
				continue
			}
			for top.indent >= s.indent {
				top = top.up
			}
			if s.up, top = top, s; !yield(s) {
				return
			}
		}
	}
}

// scalar takes the quotes and the comment off a value as it is written.
func scalar(written string) string {
	var n yaml.Node
	if len(written) <= maxText && yaml.Unmarshal([]byte(written), &n) == nil && len(n.Content) == 1 && is(n.Content[0], yaml.ScalarNode) {
		return text(n.Content[0])
	}
	if end := strings.LastIndex(written, "}}"); end >= 0 && strings.Contains(written[end:], " #") {
		written = strings.TrimSpace(written[:end+strings.Index(written[end:], " #")])
	}
	if len(written) > 1 && (written[0] == '"' || written[0] == '\'') && written[len(written)-1] == written[0] {
		return written[1 : len(written)-1]
	}
	return written
}

func (d document) settingValue(s *setting) Value {
	if s == nil {
		return Value{}
	}
	return newValue(d.at(s.offset), scalar(s.value))
}

// A templatedJob is a CronJob or a CronWorkflow in a template.
type templatedJob struct {
	kind, apiVersion, name, spec *setting
	zones                        map[string]*setting
	schedules                    []*setting
	suspended                    bool
}

func (d document) templatedJobs() (jobs []*templatedJob) {
	objects := map[*setting]*templatedJob{}
	object := func(parent *setting) *templatedJob {
		if objects[parent] == nil {
			objects[parent] = &templatedJob{apiVersion: new(setting), name: new(setting), zones: map[string]*setting{}}
		}
		return objects[parent]
	}
	for s := range d.settings() {
		switch up := s.up; {
		case s.key == "kind" && object(up).kind == nil:
			object(up).kind = s
			jobs = append(jobs, object(up))
		case s.key == "apiVersion":
			object(up).apiVersion = s
		case s.key == "spec":
			object(up).spec = s
		case s.key == "name" && up.key == "metadata":
			object(up.up).name = s
		case s.key == "suspend" && up.key == "spec":
			object(up.up).suspended = scalar(s.value) == "true"
		case isZoneKey(s.key) && up.key == "spec":
			object(up.up).zones[s.key] = s
		case (s.key == "schedule" || s.key == "schedules" && s.value != "") && up.key == "spec":
			object(up.up).schedules = append(object(up.up).schedules, s)
		case s.key == "-" && up.key == "schedules" && up.up.key == "spec":
			object(up.up.up).schedules = append(object(up.up.up).schedules, s)
		}
	}
	kept := jobs[:0]
	for _, job := range jobs {
		if job.spec != nil && isCronKind(scalar(job.kind.value), job.apiVersion.value) {
			kept = append(kept, job)
		}
	}
	return kept
}

func (d document) kubernetesTemplate() {
	for _, job := range d.templatedJobs() {
		kind := scalar(job.kind.value)
		e := Entry{System: Kubernetes, Name: scalar(job.name.value), Zone: d.helmDefault(d.settingValue(job.zones[zoneKey(kind)])), Disabled: job.suspended}
		for _, key := range slices.Sorted(maps.Keys(job.zones)) {
			if key != zoneKey(kind) {
				e.Findings = wrongZoneKey(d.settingValue(job.zones[key]), key, kind)
			}
		}
		if job.schedules == nil { // an action writes it
			e.Schedule = Value{Place: d.at(job.spec.offset - 1), Text: job.spec.value, Unresolved: true}
			d.add(e)
		}
		for _, s := range job.schedules {
			e.Schedule = d.helmDefault(d.settingValue(s))
			e.Schedule.Unresolved = e.Schedule.Unresolved || s.key == "schedules" || goesOn.MatchString(s.value)
			d.add(e.of(kind))
		}
	}
}

// awsTemplate reads a template of a CloudFormation or serverless file.
func (d document) awsTemplate() {
	for s := range d.settings() {
		if s.key == "ScheduleExpression" || !isProse(s.key) && containsAny(s.value, "cron(", "rate(") && isAWSCall(scalar(s.value)) {
			e := Entry{System: EventBridge, Schedule: d.settingValue(s)}
			e.Schedule.Unresolved = e.Schedule.Unresolved || !isAWSCall(e.Schedule.Text)
			d.add(e)
		}
	}
}
