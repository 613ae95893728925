//go:build go1.21

package agent

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"sort"
	"strings"
	"time"
)

// Results is what a call returned, in words that a right fix leaves alone.
type Results struct {
	Values []string
	// Failure is the text of an error or the status of an HTTP error, or "".
	Failure string
}

// A Response is what a handler answered. It spares other packages the linking of net/http.
type Response struct {
	Code int
	Body string
}

const (
	maxDepth = 4
	maxItems = 32
	maxText  = 4096
	patience = 200 * time.Millisecond // for a channel
)

func describe(values []any) (r Results) {
	for _, v := range values {
		switch v := v.(type) {
		case error:
			r.Failure = fmt.Sprintf("error %.200q", v.Error())
		case Response:
			if v.Code >= 400 {
				r.Failure = fmt.Sprint("status ", v.Code)
			}
		}
		r.Values = append(r.Values, show(reflect.ValueOf(v), 0))
	}
	return r
}

// show also drains readers, channels and iterators, which may do the work only then.
func show(v reflect.Value, depth int) string {
	switch v.Kind() {
	case reflect.Invalid:
		return "nil"
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan:
		if v.IsNil() {
			return "nil"
		}
	}
	if depth > maxDepth {
		return "_"
	}
	if v.CanInterface() {
		if text, ok := showKnown(v.Interface()); ok {
			return text
		}
	}
	var items []string
	add := func(item reflect.Value) { items = append(items, show(item, depth+1)) }
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return show(v.Elem(), depth)
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			// The private fields of another type are not the call's result.
			if field := v.Type().Field(i); field.IsExported() || depth == 0 && field.Type.Kind() != reflect.Pointer {
				add(v.Field(i))
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
			return fmt.Sprintf("%.*q", maxText, v.Bytes())
		}
		for i := 0; i < min(v.Len(), maxItems); i++ {
			add(v.Index(i))
		}
	case reflect.Map:
		for it := v.MapRange(); it.Next(); {
			items = append(items, show(it.Key(), depth+1)+":"+show(it.Value(), depth+1))
		}
		sort.Strings(items)
	case reflect.Chan:
		for v.CanInterface() && v.Type().ChanDir()&reflect.RecvDir != 0 && len(items) < maxItems {
			_, item, ok := reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: v}, {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(time.After(patience))}})
			if !ok || item.Type() != v.Type().Elem() {
				break
			}
			add(item)
		}
	case reflect.Func:
		if t := v.Type(); v.CanInterface() && isIterator(t) {
			v.Call([]reflect.Value{reflect.MakeFunc(t.In(0), func(yielded []reflect.Value) []reflect.Value {
				for _, item := range yielded {
					add(item)
				}
				return []reflect.Value{reflect.ValueOf(len(items) < maxItems)}
			})})
		}
	case reflect.String:
		return fmt.Sprintf("%.*q", maxText, v.String())
	case reflect.Uintptr, reflect.UnsafePointer:
		return "_"
	default:
		return fmt.Sprint(v)
	}
	return "{" + strings.Join(items, " ") + "}"
}

func isIterator(t reflect.Type) bool {
	if t.NumIn() != 1 || t.NumOut() != 0 {
		return false
	}
	yield := t.In(0)
	return yield.Kind() == reflect.Func && yield.NumOut() == 1 && yield.Out(0) == reflect.TypeOf(true)
}

func showKnown(v any) (string, bool) {
	switch v := v.(type) {
	case error:
		// A fix may change an error's words, but not how the caller tells it from others.
		switch {
		case errors.Is(v, fs.ErrNotExist):
			return "error(missing)", true
		case errors.Is(v, fs.ErrExist):
			return "error(exists)", true
		}
		return "error", true
	case time.Time:
		return "time", true
	case fs.FileInfo:
		return fmt.Sprintf("file(%s %v %d)", v.Name(), v.Mode(), v.Size()), true
	case fs.DirEntry:
		return fmt.Sprintf("entry(%s %v)", v.Name(), v.Type()), true
	case Response:
		if v.Code >= 400 {
			return fmt.Sprint("status ", v.Code), true
		}
		return fmt.Sprintf("status %d %.*q", v.Code, maxText, v.Body), true
	case io.Reader:
		text, err := io.ReadAll(io.LimitReader(v, maxText))
		return fmt.Sprintf("reader(%q %t)", text, err == nil), true
	}
	return "", false
}
