package find

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// ignoredBelow asks git what it ignores, since only git knows which files are
// tracked in spite of a pattern. Without git the answer is nothing.
func ignoredBelow(dir string) []string {
	list := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}
	names, err := git(dir, list...)
	if err != nil { // not in a repository: an empty one lets the .gitignore files speak
		scratch, err := os.MkdirTemp("", "cronexpr")
		if err != nil {
			return nil
		}
		defer os.RemoveAll(scratch)
		if _, err := git(scratch, "init", "--bare", "--template="); err == nil {
			names, _ = git(dir, slices.Concat([]string{"--git-dir", scratch, "--work-tree", "."}, list)...)
		}
	}
	return strings.Split(string(names), "\x00")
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
