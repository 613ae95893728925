package model

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A tracer finds the package's edges. It works back from the inputs of
// hazards, so that only the functions on the way to one are evaluated.
type tracer struct {
	pkg   *pkgState
	edges []trace.Edge
	nodes map[input]trace.Node
	queue []input
	names *trace.Namer
}

// traceInputs gives each hazard its nodes, and returns the edges into them.
func (pkg *pkgState) traceInputs() []trace.Edge {
	t := &tracer{pkg: pkg, nodes: map[input]trace.Node{}, names: trace.NewNamer(pkg.Pass)}
	speakers, trees := wholeFieldSites(pkg.result.Sites), t.intoTrees()
	for _, site := range pkg.result.Sites {
		for i := range site.Hazards {
			h := &site.Hazards[i]
			if h.Climbers()&symbolic.Stranger == 0 {
				h.Inputs = slices.Concat(t.nameNodes(site, *h, speakers), t.linkNodes(site, *h, trees))
			}
			h.inputs = nil // they would keep the whole analysis alive
		}
	}
	for _, fn := range pkg.functions {
		fn.attempt(func() { t.outward(fn) })
	}
	t.intoHelpers()
	t.intoCallbacks()
	t.wantKeptFields()
	for _, field := range pkg.storedText() {
		isWantedByItsPackage := field.Pkg() != pkg.Pass.Pkg && pkg.variable(field).Node != ""
		mayBeReadAnywhere := field.Exported() && typekind.CarriesText(field.Type()) && pkg.InModule(field.Pkg())
		if isWantedByItsPackage || mayBeReadAnywhere && slices.ContainsFunc(pkg.storesTo(field), store.mayBeStrangers) {
			t.want(input{field: field})
		}
	}
	for ; len(t.queue) > 0; t.queue = t.queue[1:] {
		if in := t.queue[0]; in.field != nil {
			t.intoField(in.field, t.nodes[in])
		} else {
			in.body.fn.attempt(func() { t.intoParam(in, t.nodes[in]) })
		}
	}
	return t.edges
}

// nameNodes returns the nodes from which a hazard takes a name that can climb.
func (t *tracer) nameNodes(site *Site, h Hazard, speakers map[fieldUse]*Site) (nodes []trace.Node) {
	if !h.Kind.IsRaised() && h.Kind != OtherRoot && h.Kind != WholePath {
		return nil
	}
	for _, in := range h.inputs {
		if h.Kind == WholePath && in.field != nil && (len(t.pkg.variable(in.field).Root) > 0 || speakers[fieldUse{in.field, h.Write}] != site) {
			continue
		}
		if node := t.want(in); node != "" && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// A fieldUse stands for the reads, or for the writes, of the path in a field.
type fieldUse struct {
	field *types.Var
	write bool
}

// wholeFieldSites picks one site to speak for each use of a field that is a whole path. They all have one
// cause, which is mended where the field is filled. A call that only inspects a file is the last choice.
func wholeFieldSites(sites []*Site) map[fieldUse]*Site {
	speakers := map[fieldUse]*Site{}
	for _, inspects := range []bool{false, true} {
		for _, site := range sites {
			for _, h := range site.Hazards {
				if h.Kind != WholePath || (Sink{Op: h.Op}).op().Inspects != inspects {
					continue
				}
				for _, in := range h.inputs {
					if use := (fieldUse{in.field, h.Write}); speakers[use] == nil {
						speakers[use] = site
					}
				}
			}
		}
	}
	return speakers
}

// want returns the node of an input, and sees to it that the edges into it are found.
func (t *tracer) want(in input) trace.Node {
	if member := in.member; member != "" {
		in.member = ""
		return t.want(in).Member(member)
	}
	node, ok := t.nodes[in]
	if ok {
		return node
	}
	if in.field != nil {
		if node = t.fieldNode(in.field); in.field.Pkg() == t.pkg.Pass.Pkg {
			t.pkg.variable(in.field).Node = node
		}
	} else if node = t.names.Param(in.body.Func, in.param); in.indirect {
		node += "*"
	}
	if t.nodes[in] = node; node != "" {
		t.queue = append(t.queue, in)
	}
	return node
}

// fieldNode names a field or a package's variable, or returns "" for one that no other package can name.
func (t *tracer) fieldNode(field *types.Var) trace.Node {
	switch {
	case !field.IsField():
		return trace.Node(field.Pkg().Path() + "." + field.Name())
	case field.Exported() && t.pkg.InModule(field.Pkg()) && t.names.OwnerOf(field) != nil:
		return trace.Node(field.Pkg().Path() + "." + t.names.OwnerOf(field).Name() + "." + field.Name())
	case field.Pkg() == t.pkg.Pass.Pkg:
		return t.names.Place(field.Name(), field.Pos())
	}
	return t.pkg.variable(field).Node
}

func (t *tracer) intoParam(in input, node trace.Node) {
	b, param := in.body, in.param
	owner := b.OwnerOf(param)
	index := param - b.FirstParam(owner)
	receivers := 0
	if owner == b.Decl {
		if !in.indirect {
			b.fn.routine(owner).Feeds |= symbolic.Param(param)
		}
		if receiver := b.fn.object.Signature().Recv(); receiver != nil {
			if receivers = 1; index > 0 {
				t.edges = append(t.edges, trace.Edge{From: trace.Operand(trace.Method(b.fn.object), index), To: node, Whole: true, Offers: t.names.Offers(receiver.Type()), AfterIndirect: in.indirect})
			}
		}
	}
	for _, m := range b.mentionsOf(owner) {
		if in.indirect && m.call != nil {
			continue
		}
		m.fn.attempt(func() {
			caller := m.fn.body()
			if m.call == nil {
				if holder := t.names.HolderOf(caller.Func, m.name); holder != "" && index >= receivers {
					t.edges = append(t.edges, trace.Edge{From: trace.Operand(holder, index-receivers), To: node, AfterIndirect: in.indirect, Whole: true})
				}
				return
			}
			callee := b.fn.routine(owner)
			if c := caller.bind(m.call, summarised{local: callee}, callee.signature(), flow.Operands(b.Info, m.call)); c != nil {
				for _, arg := range c.args(param) {
					t.passed(caller, arg, m.call, trace.Edge{To: node})
				}
			}
		})
	}
}

func (t *tracer) intoField(field *types.Var, node trace.Node) {
	for _, s := range t.pkg.storesTo(field) {
		if s.expr != nil && t.pkg.Info.Types[s.expr].Value == nil {
			s.fn.attempt(func() {
				t.add(s.fn.body(), s.value(), s.expr, t.step(spanOf(s.expr), "it is stored in "+field.Name()), trace.Edge{To: node, Indirect: true})
			})
		}
	}
	if !field.IsField() || !field.Exported() || t.names.OwnerOf(field) == nil {
		return
	}
	for _, s := range t.pkg.kept[flow.StructOf(t.names.OwnerOf(field).Type())] {
		s.fn.attempt(func() {
			b := s.fn.body()
			paths := t.pkg.fieldOf(b.eval.paths(s.value()), field.Name(), field)
			if flow.StructOf(b.Info.TypeOf(s.expr)) != nil {
				paths = b.prover.refinedAs(b.FieldValue(s.expr, field), s.expr, true)
			}
			t.addPaths(b, paths, t.step(spanOf(s.expr), "it is kept in "+field.Name()), trace.Edge{To: node, Indirect: true})
		})
	}
}

// wantKeptFields traces the fields of the structs that are put away where a stranger's text enters. Any package may load them.
func (t *tracer) wantKeptFields() {
	var wanted []*types.Var
	for fields, stores := range t.pkg.kept {
		if t.pkg.InModule(fields.Field(0).Pkg()) && slices.ContainsFunc(stores, store.mayBeStrangers) {
			wanted = slices.AppendSeq(wanted, fields.Fields())
		}
	}
	wanted = slices.DeleteFunc(wanted, func(field *types.Var) bool {
		return !field.Exported() || !typekind.CarriesText(field.Type()) || t.names.OwnerOf(field) == nil
	})
	slices.SortFunc(wanted, func(a, b *types.Var) int { return cmp.Compare(t.fieldNode(a), t.fieldNode(b)) })
	for _, field := range wanted {
		t.want(input{field: field})
	}
}

func (t *tracer) passed(b *body, arg ast.Expr, call *ast.CallExpr, edge trace.Edge) {
	t.add(b, b.Value(arg), call, t.step(spanOf(arg), "it is passed to "+Spell(call.Fun)), edge)
}

// add completes an edge once for each place that a climbing name in v comes from.
func (t *tracer) add(b *body, v *flow.Value, at ast.Node, arrival trace.Step, template trace.Edge) {
	t.addPaths(b, b.prover.refinedAs(v, at, true), arrival, template)
}

func (t *tracer) addPaths(b *body, paths []path, arrival trace.Step, template trace.Edge) {
	first := len(t.edges)
	emit := func(edge trace.Edge) {
		if !slices.ContainsFunc(t.edges[first:], func(e trace.Edge) bool { return e.From == edge.From && e.To == edge.To }) {
			t.edges = append(t.edges, edge)
		}
	}
	for _, p := range paths {
		edge, name := template, p.Taint()
		edge.To, edge.Steps = edge.To.Member(p.In), []trace.Step{arrival}
		if name.Open[symbolic.Up]&symbolic.Stranger != 0 {
			if edge.Source = DescribeSource(name.Source); name.Source.At.IsValid() {
				edge.Steps = []trace.Step{t.step(name.Source.At, "the name comes from "+name.Source.Kind), arrival}
			}
			emit(edge)
			continue
		}
		// Each part keeps its own member, which their sum would lose.
		inputs := b.inputsOf(p.Head.Taint)
		for _, s := range p.Steps {
			inputs = append(inputs, b.inputsOf(s.Taint)...)
		}
		for _, in := range inputs {
			if edge.From = t.want(in); edge.From != "" && edge.From != edge.To {
				edge.Whole = in.field == nil && p.Head.Kind == symbolic.Parameter && len(p.Steps) == 0
				emit(edge)
			}
		}
	}
}

func (t *tracer) step(at symbolic.Span, message string) trace.Step {
	return trace.StepAt(t.pkg.Pass.Fset, at.Pos, at.End, message)
}

// DescribeSource words a source for a message.
func DescribeSource(source *symbolic.Source) string { return source.Kind + " (" + source.Text + ")" }
