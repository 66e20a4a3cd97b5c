package find

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ignoredBelow asks git what it ignores, since only git knows which files are tracked
// in spite of a pattern. It fails outside a repository, and where git is not installed.
func ignoredBelow(dir string) ([]string, error) {
	names, err := git(dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return strings.Split(string(names), "\x00"), err
}

func git(dir string, args ...string) ([]byte, error) {
	// A tree's own configuration could name any program as its monitor.
	cmd := exec.Command("git", slices.Concat([]string{"-C", dir, "-c", "core.fsmonitor="}, args)...)
	// In a hook these point at the hook's repository, whatever dir is.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	return cmd.Output()
}

// RepositoryRoot returns the top of the git repository that holds an absolute path, or "".
func RepositoryRoot(absolute string) string {
	for dir := absolute; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// An ignoreRule is a line of a .gitignore file, for when git cannot be asked.
type ignoreRule struct {
	dir         string   // of the file: absolute, with slashes
	pattern     []string // a part for each level; ** stands for any number
	negated     bool
	directories bool // it applies to nothing else
}

// ignoreRules reads a directory's .gitignore. One that cannot be read ignores nothing.
func ignoreRules(dir string) (rules []ignoreRule) {
	data, _ := os.ReadFile(filepath.FromSlash(dir + "/.gitignore"))
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.directories = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		} else if strings.HasSuffix(line, "/**") { // all that is inside, but not the directory
			line += "/*"
		}
		rule.pattern = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		rules = append(rules, rule)
	}
	return rules
}

// rulesAbove returns the rules of the directories that lead from the top of its repository to dir.
func rulesAbove(dir string) (rules []ignoreRule) {
	top := filepath.ToSlash(RepositoryRoot(filepath.FromSlash(dir)))
	for top != "" && len(dir) > len(top) {
		dir = path.Dir(dir)
		rules = append(ignoreRules(dir), rules...)
	}
	return rules
}

// ignores lets the last rule that matches decide.
func ignores(rules []ignoreRule, absolute string, isDirectory bool) bool {
	dir, names := "", []string(nil)
	for _, rule := range slices.Backward(rules) {
		if rule.dir != dir {
			dir, names = rule.dir, strings.Split(strings.TrimPrefix(absolute[len(rule.dir):], "/"), "/")
		}
		if (isDirectory || !rule.directories) && matchLevels(rule.pattern, names) {
			return !rule.negated
		}
	}
	return false
}

// matchLevels goes back only to the latest **, which is enough and is never exponential.
func matchLevels(pattern, names []string) bool {
	star, retry := -1, 0
	p := 0
	for n := 0; n < len(names); {
		switch {
		case p < len(pattern) && pattern[p] == "**":
			star, retry, p = p, n, p+1
		case p < len(pattern) && matches(pattern[p], names[n]):
			p, n = p+1, n+1
		case star >= 0:
			retry++
			p, n = star+1, retry
		default:
			return false
		}
	}
	return p == len(pattern)
}

// matches is path.Match, for which a bad pattern matches nothing.
func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}
