package model

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// An input is a parameter or a field from which a name that can climb is taken.
type input struct {
	body   *body
	param  int
	member string // of a struct parameter, or "" for all of it
	field  *types.Var

	indirect bool // only what comes through an interface or a function value counts
}

func (b *body) inputsOf(t taint) (inputs []input) {
	if t.Open[symbolic.Up] == 0 {
		return nil
	}
	for param := range t.Open[symbolic.Up].Params() {
		inputs = append(inputs, input{body: b, param: param, member: t.Member})
	}
	if t.Field != 0 {
		h := b.pkg.holders[t.Field-1]
		if inputs = append(inputs, h.inputs...); h.field != nil && typekind.CarriesText(h.field.Type()) && !b.pkg.isStandardField(h.field) {
			inputs = append(inputs, input{field: h.field})
		}
	}
	return inputs
}

// isStandardField reports whether a field is one like url.URL.Path, whose values have nothing to do with each other.
func (pkg *pkgState) isStandardField(field *types.Var) bool {
	return field.IsField() && !pkg.InModule(field.Pkg()) && index.InStandardTree(field.Pkg().Path())
}

// A tracer finds the package's edges. It works back from the inputs of
// hazards, so that only the functions on the way to one are evaluated.
type tracer struct {
	*pkgState
	nodes map[input]trace.Node
	queue []input
	names *trace.Namer
}

func (pkg *pkgState) traceInputs() {
	t := &tracer{pkgState: pkg, nodes: map[input]trace.Node{}, names: trace.NewNamer(pkg.Pass)}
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
		// Which other package reads an exported field is not known here.
		if field.Pkg() != pkg.Pass.Pkg && pkg.variable(field).Node != "" ||
			field.Exported() && typekind.CarriesText(field.Type()) && pkg.InModule(field.Pkg()) && slices.ContainsFunc(pkg.storesTo(field), store.mayBeStrangers) {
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
}

// nameNodes returns the nodes from which a hazard takes a name that can climb.
func (t *tracer) nameNodes(site *Site, h Hazard, speakers map[fieldUse]*Site) (nodes []trace.Node) {
	if !h.Kind.IsRaised() && h.Kind != OtherRoot && h.Kind != WholePath {
		return nil
	}
	for _, in := range h.inputs {
		if h.Kind == WholePath && in.field != nil && (len(t.variable(in.field).Root) > 0 || speakers[fieldUse{in.field, h.Write}] != site) {
			continue
		}
		if node := t.want(in); node != "" && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// linkNodes returns the nodes that say that a hazard lies among a stranger's links.
func (t *tracer) linkNodes(site *Site, h Hazard, trees map[trace.Node]bool) (nodes []trace.Node) {
	if !h.Kind.IsRaised() || !h.meetsLinks() {
		return nil
	}
	name := h.Path.Tail()
	if tree := t.treeNode(h.Path.Head, site.Func.Decl); trees[tree] && !name.Has(symbolic.Listed) {
		nodes = append(nodes, tree)
	}
	if name.IsStrangers() {
		for _, entry := range t.entriesTo(site.Func.Decl) {
			nodes = append(nodes, trace.AmongLinks(entry, name.Source))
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
		if node = t.fieldNode(in.field); in.field.Pkg() == t.Pass.Pkg {
			t.variable(in.field).Node = node
		}
	} else if node = t.paramNode(in.body, in.param); in.indirect {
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
	case field.Exported() && t.InModule(field.Pkg()) && t.names.OwnerOf(field) != nil:
		return trace.Node(field.Pkg().Path() + "." + t.names.OwnerOf(field).Name() + "." + field.Name())
	case field.Pkg() == t.Pass.Pkg:
		return t.names.Place(field.Name(), field.Pos())
	}
	return t.variable(field).Node
}

func (t *tracer) paramNode(b *body, param int) trace.Node {
	owner := b.ownerOf(param)
	if owner == b.Decl {
		return trace.Operand(trace.Node(catalog.Name(b.fn.object)), param)
	}
	return trace.Operand(t.names.Place("func", owner.Pos()), param-b.FirstParam(owner))
}

func (t *tracer) intoParam(in input, node trace.Node) {
	b, param := in.body, in.param
	owner := b.ownerOf(param)
	index := param - b.FirstParam(owner)
	receivers := 0
	if owner == b.Decl {
		if !in.indirect {
			b.fn.routine(owner).Feeds |= symbolic.Param(param)
		}
		if receiver := b.fn.object.Signature().Recv(); receiver != nil {
			if receivers = 1; index > 0 {
				t.result.Edges = append(t.result.Edges, trace.Edge{From: trace.Operand(trace.Method(b.fn.object), index), To: node, Whole: true, Offers: t.names.Offers(receiver.Type()), AfterIndirect: in.indirect})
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
				if holder := t.holderOf(caller, m.name); holder != "" && index >= receivers {
					t.result.Edges = append(t.result.Edges, trace.Edge{From: trace.Operand(holder, index-receivers), To: node, AfterIndirect: in.indirect, Whole: true})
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
	for _, s := range t.storesTo(field) {
		if s.expr != nil && t.Info.Types[s.expr].Value == nil {
			s.fn.attempt(func() {
				t.add(s.fn.body(), s.value(), s.expr, t.step(spanOf(s.expr), "it is stored in "+field.Name()), trace.Edge{To: node, Indirect: true})
			})
		}
	}
	if !field.IsField() || !field.Exported() || t.names.OwnerOf(field) == nil {
		return
	}
	for _, s := range t.kept[flow.StructOf(t.names.OwnerOf(field).Type())] {
		s.fn.attempt(func() {
			b := s.fn.body()
			paths := t.fieldOf(b.eval.paths(s.value()), field.Name(), field)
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
	for fields, stores := range t.kept {
		if t.InModule(fields.Field(0).Pkg()) && slices.ContainsFunc(stores, store.mayBeStrangers) {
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
	first := len(t.result.Edges)
	emit := func(edge trace.Edge) {
		if !slices.ContainsFunc(t.result.Edges[first:], func(e trace.Edge) bool { return e.From == edge.From && e.To == edge.To }) {
			t.result.Edges = append(t.result.Edges, edge)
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
	return trace.StepAt(t.Pass.Fset, at.Pos, at.End, message)
}

// DescribeSource words a source for a message.
func DescribeSource(source *symbolic.Source) string { return source.Kind + " (" + source.Text + ")" }
