package server

// traces holds the findings whose name comes from another package, as the last scan of the
// module gave them. A check of one package learns their level, but cannot place their steps.
type traces map[identity]finding

func tracesOf(reports map[string]*report) traces {
	t := traces{}
	for _, r := range reports {
		for _, f := range r.findings {
			if f.crosses {
				t[f.id] = f
			}
		}
	}
	return t
}

// restore gives the findings of a package their steps in other packages.
func (t traces) restore(reports map[string]*report) {
	for _, r := range reports {
		for i, f := range r.findings {
			if traced, ok := t[f.id]; ok && traced.level == f.level && !f.crosses {
				r.findings[i].Related = traced.Related
			}
		}
	}
}
