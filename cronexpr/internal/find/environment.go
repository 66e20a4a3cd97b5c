package find

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cronexpr/internal/tree"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file tells which schedules are one job's variants for several environments.

const environmentWords = `(?:pre-?|non-?)?prod|production|prd|staging|stage|stg|dev|development|test|testing|qa|uat|integration|sandbox`

var (
	environmentName = syntax.Pattern(`^(` + environmentWords + `)$`)
	// The first group of each is what an environment adds to a file's name, and the second is its name.
	environmentInFile = []func() *regexp.Regexp{
		syntax.Pattern(`^(?:values|application|appsettings)([.-]([\w.-]+))\.\w+$`),
		syntax.Pattern(`^\.env(\.(\w+))$`),
		syntax.Pattern(`^((` + environmentWords + `)[._-])`),
		syntax.Pattern(`([._-](` + environmentWords + `))(\.\w+)?$`),
	}
)

// holdsEnvironments reports whether each name in a directory or a map is an environment's.
func holdsEnvironments(name string) bool {
	return name == "overlays" || name == "environments" || name == "envs" || name == "clusters"
}

// An identity is what a job's variants have in common within their files.
type identity struct {
	hash        uint64 // of the keys that lead to it, which can be long
	isObject    bool   // of Kubernetes, which goes by its name whatever file it is in
	environment string // if one of the keys is that
	// list holds the schedule, if its items are the times of one job and not jobs of their own.
	list *tree.Node
}

func hashOf(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()
}

func identify(n *tree.Node) (id identity) {
	hash := fnv.New64a()
	write := func(name string) { fmt.Fprintf(hash, "%.64s\x00", name) }
	if n.Key == "value" && n.Parent.Get("op") != nil { // a patch of a CronJob
		for n.Parent != nil && n.Get("target") == nil {
			n = n.Parent
		}
		write("schedule")
		write("spec")
		write(n.Get("target", "name").Scalar())
		return identity{hash: hash.Sum64(), isObject: true}
	}
	for ; n != nil && !id.isObject; n = n.Parent {
		inWrangler := n.Parent != nil && n.Parent.Key == "env" && n.Get("triggers") != nil
		switch name := n.Get("metadata", "name").Scalar(); {
		case name != "" && n.Get("kind") != nil:
			write(name)
			id.isObject = true
		case inWrangler, n.Kind != tree.String && len(n.Key) < 16 && environmentName().MatchString(n.Key):
			id.environment = n.Key
			if inWrangler {
				n = n.Parent
			}
		case n.Key != "":
			write(n.Key)
		case n.Get("name") != nil:
			write(n.Get("name").Scalar())
		}
	}
	id.hash = hash.Sum64()
	return id
}

// splitEnvironment returns the environment that a file is for, and its path without that.
// top is the directory below which the environments part.
func splitEnvironment(absolute, within string) (environment, common, top string) {
	dirs := strings.Split(path.Dir(within), "/")
	root, name := strings.TrimSuffix(absolute, within), path.Base(within)
	for i, dir := range slices.Backward(dirs) {
		inHolder := i > 0 && holdsEnvironments(dirs[i-1])
		if !inHolder && dir != "base" && !environmentName().MatchString(dir) {
			continue
		}
		start := i
		if inHolder {
			start--
		}
		if dir != "base" {
			environment = dir
		}
		top = path.Join(root, path.Join(dirs[:start]...))
		dirs = slices.Delete(dirs, start, i+1)
		break
	}
	dir := path.Join(root, path.Join(dirs...))
	if stem, isVariables := strings.CutSuffix(name, ".tfvars"); isVariables && stem != "terraform" && !strings.HasSuffix(stem, ".auto") {
		return cmp.Or(environment, stem), dir, dir
	}
	for _, pattern := range environmentInFile {
		if m := pattern().FindStringSubmatchIndex(name); m != nil {
			environment, name = name[m[4]:m[5]], name[:m[2]]+name[m[3]:]
			break
		}
	}
	return environment, path.Join(dir, name), cmp.Or(top, dir)
}

// jobKey names a job. earlier counts those before it with the same identity, such as the items of a list.
func jobKey(scope string, hash uint64, earlier int) string {
	return fmt.Sprintf("%s#%x.%d", scope, hash, earlier)
}

// nameVariants gives each schedule its Environment and its Job.
func (s *search) nameVariants() {
	type variant struct {
		scope, environment string
		hash               uint64
	}
	seen, zones := map[variant]int{}, map[string]Value{}
	lists := map[*tree.Node]string{} // their jobs
	var file, environment, common, top string
	for _, f := range s.found {
		if f.in != file {
			file = f.in
			environment, common, top = splitEnvironment(file, cmp.Or(s.candidates[file].within, path.Base(file)))
		}
		isTimer := f.System == Systemd && f.hash == 0
		if isTimer { // it goes by its name, and is one job however many times it has
			f.hash = hashOf(f.Name)
		}
		if f.hash == 0 || f.System == GitHub { // workflows all run in one place, whatever their names
			continue
		}
		scope := common
		if f.isObject {
			scope = top
		} else if !f.ByShape { // its variants are all found by reading one file
			_, scope, _ = splitEnvironment(f.by, cmp.Or(s.candidates[f.by].within, path.Base(f.by)))
		}
		f.Environment = cmp.Or(f.environment, environment)
		key := variant{scope, f.Environment, f.hash}
		f.Job = cmp.Or(lists[f.list], jobKey(scope, f.hash, seen[key]))
		if !isTimer && lists[f.list] == "" {
			seen[key]++
		}
		if f.list != nil {
			lists[f.list] = f.Job
		}
		if f.Environment == "" && f.isObject && !f.Zone.Unresolved {
			zones[f.Job] = f.Zone
		}
	}
	// An overlay that changes only the schedule keeps the zone of its base.
	for _, f := range s.found {
		if zone, hasBase := zones[f.Job]; hasBase && f.Zone.Text == "" {
			f.Zone = zone
		}
	}
}
