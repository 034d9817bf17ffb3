package strictyaml

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Shaped is implemented by a type that reads itself from YAML which does not
// look like its Go type. Shape returns a value that the node must look like.
type Shaped interface {
	Shape(n *yaml.Node) any
}

// Decode fills in the struct that v points to, unless the node has a key that
// the struct has no field for, or a value that its field cannot hold.
func (r *Reader) Decode(n *yaml.Node, v any) {
	before := r.Faults()
	r.checkShape(n, "this", reflect.TypeOf(v))
	if r.Faults() > before {
		return
	}
	if err := n.Decode(v); err != nil {
		r.Fail(n, "", "%v", err)
	}
}

func (r *Reader) checkShape(n *yaml.Node, what string, t reflect.Type) {
	n = r.Value(n)
	if IsNull(n) {
		return
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if shaped, ok := reflect.Zero(t).Interface().(Shaped); ok {
		t = reflect.TypeOf(shaped.Shape(n))
	}
	switch t.Kind() {
	case reflect.Interface:
	case reflect.String:
		r.Text(n, what)
	case reflect.Bool:
		r.Bool(n, what)
	case reflect.Slice:
		for _, item := range r.List(n, what) {
			if IsNull(item) {
				r.Fail(item, "fill it in, or remove its `-`", "this item is empty")
			}
			r.checkShape(item, "this", t.Elem())
		}
	case reflect.Map:
		r.Entries(n, what, func(key, value *yaml.Node) { r.checkShape(value, key.Value, t.Elem()) })
	case reflect.Struct:
		fields := fieldsOf(t)
		r.Entries(n, what, func(key, value *yaml.Node) {
			if field, known := fields[key.Value]; known {
				r.checkShape(value, key.Value, field)
			} else {
				r.Fail(key, Suggest(key.Value, slices.Sorted(maps.Keys(fields))), "unknown key %q", key.Value)
			}
		})
	default:
		if n.Tag != "!!int" && n.Tag != "!!float" {
			r.Fail(n, "write it in digits, with no quotes or unit", "%q is not a number", n.Value)
		}
	}
}

// fieldsOf returns the keys of a struct, as the YAML library names them.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		key, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if option == "inline" {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if field.IsExported() {
			fields[cmp.Or(key, strings.ToLower(field.Name))] = field.Type
		}
	}
	return fields
}
