package load

import "github.com/rootfix/rootfix/internal/outline"

// A closure keeps the declarations of one package that kept code mentions.
type closure struct {
	*reach
	pkg      *Package
	analysed bool               // the bodies of its functions can matter
	pending  map[string][]*decl // not kept yet, by name; a method goes by its receiver's
	uncalled map[string][]*decl // kept methods whose name has not been selected yet
	queue    []span
}

// A span is kept code whose mentions have yet to be followed.
type span struct {
	source     *source
	start, end int
}

func newClosure(r *reach, p *Package, sources []*source) *closure {
	c := &closure{
		reach: r, pkg: p, analysed: r.depth == Bodies && !p.Standard,
		pending: map[string][]*decl{}, uncalled: map[string][]*decl{},
	}
	var aliases []string
	receivers := map[string]bool{}
	for _, s := range sources {
		for i := range s.decls {
			d := &s.decls[i]
			if d.Receiver != "" {
				c.pending[d.Receiver] = append(c.pending[d.Receiver], d)
				receivers[d.Receiver] = true
				continue
			}
			for _, name := range d.Names {
				c.pending[name] = append(c.pending[name], d)
			}
			if d.Alias {
				aliases = append(aliases, d.Names...)
			}
		}
	}
	// Nothing can refer to these, though code mentions them.
	delete(c.pending, "_")
	delete(c.pending, "init")
	// A method declared on an alias belongs to a type of another name.
	for _, name := range aliases {
		if receivers[name] {
			c.keepName([]byte(name))
		}
	}
	return c
}

// keepName keeps what a name declares. A type keeps all of its methods, since
// an interface can need them unmentioned.
func (c *closure) keepName(name []byte) {
	decls := c.pending[string(name)]
	if decls == nil {
		return
	}
	delete(c.pending, string(name))
	for _, d := range decls {
		if d.kept {
			continue
		}
		d.kept = true
		c.queue = append(c.queue, span{d.source, d.Start, d.Body})
		switch {
		case !c.analysed || d.Body == d.End:
		case d.Receiver == "" || c.selected[d.Names[0]]:
			c.keepBody(d)
		default:
			c.uncalled[d.Names[0]] = append(c.uncalled[d.Names[0]], d)
		}
	}
}

func (c *closure) keepBody(d *decl) {
	d.body, c.pkg.bodies = true, true
	c.queue = append(c.queue, span{d.source, d.Body, d.End})
}

// complete follows mentions until nothing more is kept.
func (c *closure) complete() {
	for len(c.queue) > 0 {
		next := c.queue[len(c.queue)-1]
		c.queue = c.queue[:len(c.queue)-1]
		outline.Mentions(next.source.Content[next.start:next.end], func(m outline.Mention) {
			c.wantImported(next.source, m)
			if !m.Selected {
				c.keepName(m.Name)
			} else if c.analysed && !c.selected[string(m.Name)] {
				c.selected[string(m.Name)] = true
				for _, method := range c.uncalled[string(m.Name)] {
					c.keepBody(method)
				}
			}
		})
	}
}
