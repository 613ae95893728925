package plan

import (
	"slices"
	"strings"
)

// callsOf lists what the rewrites use of the support code.
func callsOf(rewrites []Rewrite) (calls []string) {
	for _, r := range rewrites {
		switch r := r.(type) {
		case Join:
			if calls = append(calls, r.Call()); r.Nested != nil {
				calls = append(calls, "Path.Nest")
			}
			if r.Slashes {
				calls = append(calls, "Path.Map")
			}
		case Concat:
			calls = append(calls, r.Calls()...)
		case Under:
			calls = append(calls, r.Calls()...)
		case Fence:
			calls = append(calls, "Under")
		case Derive:
			calls = append(calls, "Path."+r.Method)
		case Copy:
			calls = append(calls, "Path.With")
		case AsTextIfInside:
			calls = append(calls, "Path.StringIfInside")
		case AllowDot:
			calls = append(calls, "Path.AllowDot")
		case InDir:
			calls = append(calls, "Join")
		case ReadTwin:
			calls = append(calls, "Path.For")
		case Grow:
			calls = append(calls, r.By.Calls()...)
		case AsPath:
			calls = append(calls, r.Call())
		case Operation:
			calls = append(calls, "Path."+r.Method)
		case Declare:
			if r.From != "" {
				calls = append(calls, "Unconfined")
			}
		case Split:
			if r.TakesPath {
				calls = append(calls, "Unconfined")
			}
		case Checks:
			for _, c := range r.All {
				calls = append(calls, c.calls()...)
			}
		}
	}
	slices.Sort(calls)
	return slices.Compact(calls)
}

// Call returns the key of the support code's function that a Join becomes.
func (j Join) Call() string {
	if j.Method != "" {
		return "Path." + j.Method
	}
	return "Join"
}

// Calls returns the keys of the functions that an Under becomes, in the order of the calls.
func (u Under) Calls() (calls []string) {
	switch {
	case !u.OnPath && !u.CanFail && u.Root.Dirs == nil:
		return []string{"Under"}
	case !u.OnPath:
		calls = []string{"Join"}
	case u.Root.Dirs != nil:
		calls = []string{"Path.Join"}
	}
	if u.CanFail {
		return append(calls, "Path.ConfineResult")
	}
	return append(calls, "Path.Confine")
}

// Call returns the key of the function that makes the path, or "" if a literal does.
func (a AsPath) Call() string {
	switch {
	case a.Empty:
		return ""
	case a.IsRoot:
		return "Join"
	}
	return "Unconfined"
}

// Calls returns the keys of the functions that a Concat becomes, in the order of the calls.
func (c Concat) Calls() (calls []string) {
	switch {
	case !c.OnPath && c.Suffix != nil:
		calls = []string{"Under"}
	case c.KeepText && !c.OnPath && len(c.Names) <= 1:
		return []string{"Under"}
	case !c.OnPath:
		calls = []string{"Join"}
	case c.Open:
		calls = []string{"Path.Concat"}
	case c.Suffix != nil:
		calls = []string{"Path.Append"}
	}
	if (c.OnPath || c.Suffix != nil) && c.Names != nil {
		calls = append(calls, "Path.Join")
	}
	if c.KeepText {
		calls = append(calls, "Path.With")
	} else if c.Slashes {
		calls = append(calls, "Path.Map")
	} else if c.Ending != nil {
		calls = append(calls, "Path.Append")
	}
	return calls
}

func (c Check) calls() (calls []string) {
	for _, test := range c.Tests {
		calls = append(calls, "Path."+test.Method)
		if method, _ := test.Adding(); method != "" {
			calls = append(calls, "Path."+method)
		}
	}
	return calls
}

// Adding returns the method that adds a test's suffix, and its argument. It returns "" if there is no suffix.
func (t Test) Adding() (method, text string) {
	if name, isBelow := strings.CutPrefix(t.Suffix, "/"); isBelow {
		return "Extend", name
	} else if t.Suffix != "" {
		return "Append", t.Suffix
	}
	return "", ""
}
