package link

import (
	"fmt"
	"reflect"
)

// setFields assigns to the unexported fields of the struct that target points to.
func setFields(target any, values map[string]any) error {
	s := reflect.ValueOf(target).Elem()
	for name, value := range values {
		field, v := s.FieldByName(name), reflect.ValueOf(value)
		if !field.IsValid() {
			return fmt.Errorf("%s has no field %s", s.Type(), name)
		}
		if field.Type() != v.Type() {
			return fmt.Errorf("field %s of %s has type %s, not %s", name, s.Type(), field.Type(), v.Type())
		}
		reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(v)
	}
	return nil
}
