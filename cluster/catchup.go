package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
)

// A CatchUp says which fire times get a job when they are over a minute late.
// The others are missed. As text it is "latest", "all" or "none".
type CatchUp plan.CatchUp

// The values of CatchUp.
const (
	CatchUpLatest = CatchUp(plan.Latest) // only one that no later fire time has overtaken; the default
	CatchUpAll    = CatchUp(plan.All)    // all, oldest first
	CatchUpNone   = CatchUp(plan.None)
)

var catchUpNames = []string{CatchUpLatest: "latest", CatchUpAll: "all", CatchUpNone: "none"}

func (c CatchUp) isValid() bool { return c >= 0 && int(c) < len(catchUpNames) }

// String returns the name of c, or its number if it has none.
func (c CatchUp) String() string {
	if !c.isValid() {
		return fmt.Sprint(int(c))
	}
	return catchUpNames[c]
}

// MarshalText returns the name of c.
func (c CatchUp) MarshalText() ([]byte, error) {
	if !c.isValid() {
		return nil, fmt.Errorf("cluster: %d is not a CatchUp", c)
	}
	return []byte(c.String()), nil
}

// UnmarshalText reads a name, in any letter case.
func (c *CatchUp) UnmarshalText(text []byte) error {
	i := slices.Index(catchUpNames, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("cluster: unknown CatchUp %.40q; want latest, all or none", text)
	}
	*c = CatchUp(i)
	return nil
}
