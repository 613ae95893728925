package model

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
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
		if inputs = append(inputs, h.inputs...); h.field != nil && carriesText(h.field.Type()) && !b.pkg.isStandardField(h.field) {
			inputs = append(inputs, input{field: h.field})
		}
	}
	return inputs
}

// isStandardField reports whether a field is one like url.URL.Path, whose values have nothing to do with each other.
func (pkg *pkgState) isStandardField(field *types.Var) bool {
	return field.IsField() && !pkg.inModule(field.Pkg()) && InStandardTree(field.Pkg().Path())
}

// A tracer finds the package's edges. It works back from the inputs of
// hazards, so that only the functions on the way to one are evaluated.
type tracer struct {
	*pkgState
	nodes map[input]trace.Node
	queue []input

	owners map[*types.Var]*types.TypeName
	listed map[*types.Scope]bool // in owners

	offered map[types.Type][]string
}

func (pkg *pkgState) traceInputs() {
	t := &tracer{pkgState: pkg, nodes: map[input]trace.Node{}, owners: map[*types.Var]*types.TypeName{}, listed: map[*types.Scope]bool{}, offered: map[types.Type][]string{}}
	speakers, trees := wholeFieldSites(pkg.Sites), t.intoTrees()
	for _, site := range pkg.Sites {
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
	for _, field := range pkg.stored {
		// Which other package reads an exported field is not known here.
		if field.Pkg() != pkg.pass.Pkg && pkg.variable(field).Node != "" ||
			field.Exported() && carriesText(field.Type()) && pkg.inModule(field.Pkg()) && slices.ContainsFunc(pkg.stores[field], store.mayBeStrangers) {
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
			nodes = append(nodes, linksNode(entry, name.Source))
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
		if node = t.fieldNode(in.field); in.field.Pkg() == t.pass.Pkg {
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
	case field.Exported() && t.inModule(field.Pkg()) && t.ownerOfField(field) != nil:
		return trace.Node(field.Pkg().Path() + "." + t.ownerOfField(field).Name() + "." + field.Name())
	case field.Pkg() == t.pass.Pkg:
		return t.placeNode(field.Name(), field.Pos())
	}
	return t.variable(field).Node
}

// ownerOfField returns the top-level type that declares a field, or nil.
// A pruned package still has it, since the field is mentioned.
func (t *tracer) ownerOfField(field *types.Var) *types.TypeName {
	if scope := field.Pkg().Scope(); !t.listed[scope] {
		t.listed[scope] = true
		for _, name := range scope.Names() {
			if owner, ok := scope.Lookup(name).(*types.TypeName); ok && !owner.IsAlias() && flow.StructOf(owner.Type()) != nil {
				for field := range flow.StructOf(owner.Type()).Fields() {
					// A type that is defined from another shares its fields.
					if other := t.owners[field]; other == nil || owner.Pos() < field.Pos() && (other.Pos() > field.Pos() || other.Pos() < owner.Pos()) {
						t.owners[field] = owner
					}
				}
			}
		}
	}
	return t.owners[field]
}

// placeNode names something of this package that has no name of its own.
func (t *tracer) placeNode(name string, at token.Pos) trace.Node {
	position := t.pass.Fset.PositionFor(at, false)
	return trace.Node(fmt.Sprintf("%s.%s@%s:%d", t.pass.Pkg.Path(), name, filepath.Base(position.Filename), position.Offset))
}

func (t *tracer) paramNode(b *body, param int) trace.Node {
	owner := b.ownerOf(param)
	if owner == b.Decl {
		return operandNode(trace.Node(catalog.Name(b.fn.object)), param)
	}
	return operandNode(t.placeNode("func", owner.Pos()), param-b.FirstParam(owner))
}

// operandNode names an operand of a function, or of whatever function a node holds.
func operandNode(function trace.Node, index int) trace.Node {
	return trace.Node(fmt.Sprintf("%s#%d", function, index))
}

// methodNode names every method of one name and type. The package of a call through
// an interface and that of its implementation may know nothing else of each other.
func methodNode(method *types.Func) trace.Node {
	var text strings.Builder
	text.WriteString("." + method.Name())
	for _, tuple := range []*types.Tuple{method.Signature().Params(), method.Signature().Results()} {
		for v := range tuple.Variables() {
			text.WriteString(" " + types.TypeString(types.Unalias(v.Type()), nil))
		}
		text.WriteString(";")
	}
	return trace.Node(text.String())
}

// instanceOf returns the method that a call names, with the type arguments of its interface.
func instanceOf(info *types.Info, call staticCall) *types.Func {
	if method, ok := info.Uses[lastName(call.Fun)].(*types.Func); ok {
		return method
	}
	return call.object
}

// exportedMethods lists those of t, sorted.
func exportedMethods(t types.Type) (names []string) {
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			names = append(names, method.Obj().Name())
		}
	}
	return names
}

// offers lists the methods of a receiver's type. It is empty if some are promoted, which a pruned package may lack.
func (t *tracer) offers(receiver types.Type) []string {
	if fields := flow.StructOf(receiver); fields != nil && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded) {
		return nil
	}
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	if _, ok := t.offered[receiver]; !ok {
		t.offered[receiver] = exportedMethods(types.NewPointer(receiver))
	}
	return t.offered[receiver]
}

// outward finds the edges of the calls whose callees' needs are not known here, or are known by a fact.
func (t *tracer) outward(fn *function) {
	info := t.pass.TypesInfo
	for _, call := range fn.calls {
		var callee trace.Node
		feeds, indirect := ^symbolic.Choosers(0), false
		switch {
		case call.op != nil:
		case call.isAbstract():
			if t.inModule(call.object.Pkg()) || t.mayBeOwnStore(call.object) {
				callee, feeds, indirect = methodNode(instanceOf(info, call)), feeds&^symbolic.Param(0), !fn.mayReachSink(call)
			}
		case call.object != nil:
			if s, ok := t.summaryOf(call.object); ok && s.fact != nil && s.fact.Feeds != 0 {
				callee, feeds = trace.Node(catalog.Name(call.object)), s.fact.Feeds
			}
		case info.Types[call.Fun].IsValue() && (fn.mayDecode() || storedVar(info, call.Fun) != nil || fn.passesTextOn(call)):
			callee, indirect = t.valueNode(fn.body(), call.Fun), storedVar(info, call.Fun) == nil || !fn.mayReachSink(call)
		}
		if callee == "" {
			continue
		}
		operands := flow.Operands(info, call.CallExpr)
		last, known := len(operands)-1, len(t.Edges)
		if call.object != nil {
			last = len(flow.Params(call.object.Signature())) - 1
		}
		for i, operand := range operands {
			if param, kind := min(i, last), info.TypeOf(operand); feeds&symbolic.Param(param) != 0 && mayHoldName(kind) && info.Types[operand].Value == nil {
				t.passed(fn.body(), operand, call.CallExpr, trace.Edge{To: operandNode(callee, param), Indirect: indirect})
			}
		}
		if call.isAbstract() && len(t.Edges) > known {
			needs := exportedMethods(call.object.Signature().Recv().Type())
			for i := range t.Edges[known:] {
				t.Edges[known+i].Needs = needs
			}
		}
	}
}

// mayBeOwnStore reports whether a method of a required module's interface is worth tracing, since this
// module may implement it with files: it takes text and can fail. That leaves out loggers, which are called everywhere.
func (t *tracer) mayBeOwnStore(method *types.Func) bool {
	results := method.Signature().Results()
	return !t.isStandard(method) && takesText(method.Signature()) && results.Len() > 0 && flow.IsError(results.At(results.Len()-1).Type())
}

// passesTextOn reports whether a function that takes text calls one of its parameters with text, as a helper that visits a list does.
func (fn *function) passesTextOn(call staticCall) bool {
	info := fn.pkg.pass.TypesInfo
	callee, _ := info.Uses[lastName(call.Fun)].(*types.Var)
	return callee != nil && callee.Kind() == types.ParamVar && fn.object != nil && takesText(fn.object.Signature()) &&
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return flow.IsText(info.TypeOf(arg)) })
}

// valueNode names the parameter, field or variable that holds a called function, or returns "".
func (t *tracer) valueNode(b *body, fun ast.Expr) trace.Node {
	v := b.Value(fun).Plain()
	if v.Kind == flow.Element {
		v = v.Args[0].Plain() // one of a table
	}
	switch {
	case v.Kind == flow.Param:
		return t.paramNode(b, v.Index)
	case (v.Kind == flow.Field || v.Kind == flow.Global) && v.Var != nil:
		return fieldValueNode(v.Var)
	}
	return ""
}

// fieldValueNode names a field or a package's variable that holds functions, alike in every package.
func fieldValueNode(field *types.Var) trace.Node {
	return trace.Node(field.Pkg().Path() + "." + field.Name() + " " + types.TypeString(field.Type(), nil))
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
				t.Edges = append(t.Edges, trace.Edge{From: operandNode(methodNode(b.fn.object), index), To: node, Whole: true, Offers: t.offers(receiver.Type()), AfterIndirect: in.indirect})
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
					t.Edges = append(t.Edges, trace.Edge{From: operandNode(holder, index-receivers), To: node, AfterIndirect: in.indirect, Whole: true})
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

// intoCallbacks passes the operands of a stored function on to the parameter that brought it, as a router's table does.
func (t *tracer) intoCallbacks() {
	for _, holder := range t.stored {
		sig := signatureOf(elementOf(holder.Type()))
		if sig == nil || !slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool { return mayHoldName(v.Type()) }) {
			continue
		}
		for _, s := range t.stores[holder] {
			if s.expr == nil {
				continue
			}
			s.fn.attempt(func() {
				flow.Walk(s.value(), map[*flow.Value]bool{}, func(v *flow.Value) bool {
					for i := 0; v.Kind == flow.Param && i < sig.Params().Len(); i++ {
						from, to := operandNode(fieldValueNode(holder), i), operandNode(t.paramNode(s.fn.body(), v.Index), i)
						t.Edges = append(t.Edges, trace.Edge{From: from, To: to, Indirect: true, Whole: true})
					}
					return v.Kind == flow.Choice || v.Kind == flow.Composite
				})
			})
		}
	}
}

// holderOf names the parameter, the field or the variable that a function is handed to, or returns "".
func (t *tracer) holderOf(b *body, function ast.Expr) trace.Node {
	if selector, ok := b.Parent(function).(*ast.SelectorExpr); ok && selector.Sel == function {
		function = selector
	}
	var target ast.Expr
	switch parent := b.Parent(function).(type) {
	case *ast.CallExpr:
		if callee := flow.Callee(b.Info, parent); callee != nil {
			last := len(flow.Params(callee.Signature())) - 1
			return operandNode(trace.Node(catalog.Name(callee)), min(last, slices.Index(flow.Operands(b.Info, parent), function)))
		}
		if b.Info.Types[parent.Fun].IsBuiltin() || b.Info.Types[parent.Fun].IsType() {
			return t.holderOf(b, parent)
		}
	case *ast.CompositeLit:
		if flow.StructOf(b.Info.TypeOf(parent)) == nil {
			return t.holderOf(b, parent)
		}
	case *ast.KeyValueExpr:
		if table := b.Parent(parent).(ast.Expr); flow.StructOf(b.Info.TypeOf(table)) == nil {
			return t.holderOf(b, table)
		}
		target = parent.Key
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, function); i >= 0 {
			target = parent.Names[i]
		}
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, function); i >= 0 {
			target = parent.Lhs[i]
		}
	}
	if field := storedVar(b.Info, target); field != nil {
		return fieldValueNode(field)
	}
	return ""
}

func (t *tracer) intoField(field *types.Var, node trace.Node) {
	for _, s := range t.stores[field] {
		if s.expr != nil && t.pass.TypesInfo.Types[s.expr].Value == nil {
			s.fn.attempt(func() {
				t.add(s.fn.body(), s.value(), s.expr, t.step(spanOf(s.expr), "it is stored in "+field.Name()), trace.Edge{To: node, Indirect: true})
			})
		}
	}
	if !field.IsField() || !field.Exported() || t.ownerOfField(field) == nil {
		return
	}
	for _, s := range t.kept[flow.StructOf(t.ownerOfField(field).Type())] {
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
		if t.inModule(fields.Field(0).Pkg()) && slices.ContainsFunc(stores, store.mayBeStrangers) {
			wanted = slices.AppendSeq(wanted, fields.Fields())
		}
	}
	wanted = slices.DeleteFunc(wanted, func(field *types.Var) bool {
		return !field.Exported() || !carriesText(field.Type()) || t.ownerOfField(field) == nil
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
	first := len(t.Edges)
	emit := func(edge trace.Edge) {
		if !slices.ContainsFunc(t.Edges[first:], func(e trace.Edge) bool { return e.From == edge.From && e.To == edge.To }) {
			t.Edges = append(t.Edges, edge)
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
	return trace.StepAt(t.pass.Fset, at.Pos, at.End, message)
}

// DescribeSource words a source for a message.
func DescribeSource(source *symbolic.Source) string { return source.Kind + " (" + source.Text + ")" }
