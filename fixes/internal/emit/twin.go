package emit

import (
	"cmp"
	"fmt"
	"go/ast"

	"github.com/rootfix/rootfix/fixes/internal/plan"
)

// twin writes the field below. It goes last, away from the comments of the others.
//
//	type Job struct {         type Job struct {
//		File string      =>      File       string
//	}                             rootedFile rootedPath // File, with the directory that it must stay in
//	                          }
func (w writer) twin(r plan.Twin) {
	fields := w.pkg.Parent(r.N).(*ast.FieldList)
	w.Wrap(fields, func(text string) string {
		line := r.Name + " " + w.support("Path", r.N) + " // " + r.Of + ", with the directory that it must stay in"
		body := text[:len(text)-len("}")]
		if w.pkg.FileAt(r.N.Pos()).Text().OneLine(fields) {
			body = "{\n\t" + body[len("{"):] + "\n"
		}
		return body + "\t" + line + "\n}"
	})
}

// storeTwin writes
//
//	Job{File: p}                       =>   Job{rootedFile: p, File: p.String()}
//	j.File = filepath.Join(dir, id)    =>   j.rootedFile = rootedJoin(dir, id)
//	                                        j.File = j.rootedFile.String()
func (w writer) storeTwin(r plan.StoreTwin) {
	switch store := r.N.(type) {
	case *ast.AssignStmt:
		w.Replace(store, func() string {
			field := ast.Unparen(store.Lhs[0]).(*ast.SelectorExpr)
			twin := w.Text(field.X) + "." + r.Twin
			return w.Lines(store, []string{twin + " = " + w.Text(r.Path), w.Text(field) + " = " + twin + ".String()"})
		})
	case *ast.KeyValueExpr:
		if r.Hoist != "" {
			w.Before(r.Before, func() []string { return []string{r.Hoist + " := " + w.Text(r.Path)} })
		}
		w.Replace(store, func() string {
			path := r.Hoist
			if path == "" {
				path = w.Text(r.Path)
			}
			return r.Twin + ": " + path + w.comma(store) + w.Text(store.Key) + ": " + path + ".String()"
		})
	default: // an element that AddKey gives its key
		if r.Hoist != "" {
			w.Before(r.Before, func() []string { return []string{r.Hoist + " := " + w.Unwrapped(r.Path)} })
		}
		w.Wrap(store, func(path string) string {
			path = cmp.Or(r.Hoist, path)
			return path + ".String()" + w.comma(store) + r.Twin + ": " + path
		})
	}
}

// comma returns what goes between an element of a literal and a new one.
func (w writer) comma(element ast.Node) string {
	if w.pkg.FileAt(element.Pos()).Text().StartsLine(element.Pos()) {
		return w.Lines(element, []string{",", ""})
	}
	return ", "
}

// readTwin writes one of
//
//	os.Remove(j.File)   =>   j.rootedFile.For(j.File).Remove()
//	os.Remove(j.File)   =>   j.confinedFile().Remove()
func (w writer) readTwin(r plan.ReadTwin) {
	w.Replace(r.N, func() string {
		if r.Method != "" {
			return w.Text(r.N.X) + call("."+r.Method)
		}
		return w.Text(r.N.X) + "." + r.Twin + call(".For", w.Unwrapped(r.N))
	})
}

// twinMethod writes, at the end of the file,
//
//	func (j *Job) confinedFile() rootedPath {
//		return j.rootedFile.For(j.File)
//	}
func (w writer) twinMethod(r plan.TwinMethod) {
	w.Append(fmt.Sprintf("func (%s *%s) %s() %s {\n\treturn %[1]s.%[5]s.For(%[1]s.%[6]s)\n}", r.Receiver, r.Type, r.Name, w.support("Path", r.N), r.Twin, r.Of))
}
