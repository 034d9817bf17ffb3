package agents

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Fields reads a JSON object. Like a [bufio.Scanner] it keeps its first error
// for [Fields.Err], also from the objects inside it.
//
// A method that takes several keys reads the first that has a value. A null
// counts as no value.
type Fields struct {
	members []member
	err     *error
}

func (m member) exists() bool { return len(m.raw) > 0 }

func (m member) isNull() bool { return !m.exists() || m.raw.Kind() == 'n' }

func (m member) isString() bool { return m.raw.Kind() == '"' }

func (m member) value() gjson.Result { return gjson.ParseBytes(m.raw) }

// Err returns the first fault in what was read.
func (f Fields) Err() error { return *f.err }

// Fail records a fault, unless it is nil.
func (f Fields) Fail(err error) {
	if *f.err == nil {
		*f.err = err
	}
}

// Missing records that a key is needed, and has no value.
func (f Fields) Missing(key string) { f.Fail(fmt.Errorf("the input has no %q", key)) }

func (f Fields) get(keys []string) (found member) {
	for _, key := range keys {
		for _, m := range f.members {
			if m.key != key {
				continue
			}
			if found.key == key && found.exists() {
				f.Fail(fmt.Errorf("the input repeats the key %q", key))
			}
			found = m
		}
		if !found.isNull() {
			break
		}
	}
	return found
}

// Has reports whether one of the keys is there, even with a null.
func (f Fields) Has(keys ...string) bool {
	for _, key := range keys {
		if f.get([]string{key}).exists() {
			return true
		}
	}
	return false
}

// IsString reports whether the value is a string.
func (f Fields) IsString(keys ...string) bool { return f.get(keys).isString() }

// String returns a string, or "" when there is none.
func (f Fields) String(keys ...string) string {
	m := f.get(keys)
	if !m.isNull() && !m.isString() {
		f.Fail(fmt.Errorf("%q in the input is not a string", m.key))
	}
	return m.value().Str
}

// Required returns a string that must not be missing or empty.
func (f Fields) Required(keys ...string) string {
	s := f.String(keys...)
	if s == "" {
		f.Missing(keys[0])
	}
	return s
}

// Strings returns a list of strings. A lone string is a list of one.
func (f Fields) Strings(keys ...string) []string {
	var list []string
	m := f.get(keys)
	for _, item := range m.value().Array() {
		if item.Type != gjson.String {
			f.Fail(fmt.Errorf("%q in the input is not a list of strings", m.key))
		}
		list = append(list, item.Str)
	}
	return list
}

// Int returns a number, or 0.
func (f Fields) Int(keys ...string) int { return int(f.get(keys).value().Int()) }

// Ints returns a list of numbers.
func (f Fields) Ints(keys ...string) []int {
	var list []int
	for _, item := range f.get(keys).value().Array() {
		list = append(list, int(item.Int()))
	}
	return list
}

// Bool returns a flag, or false.
func (f Fields) Bool(keys ...string) bool { return f.get(keys).value().Bool() }

// Raw returns a value as the JSON that it is, or nil.
func (f Fields) Raw(keys ...string) []byte {
	m := f.get(keys)
	if m.isNull() {
		return nil
	}
	return m.raw
}

// JSON returns the object itself, with its keys in order and any repeats.
func (f Fields) JSON() string {
	text := []byte{'{'}
	for i, m := range f.members {
		if i > 0 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, m.key) // It mends a key that is not UTF-8.
		text = append(append(text, ':'), m.raw...)
	}
	return string(append(text, '}'))
}

// Object returns an object, or one that a string holds as JSON. It is empty
// when the value is neither.
func (f Fields) Object(keys ...string) Fields {
	m := f.get(keys)
	if m.isString() {
		m, _ = parse([]byte(m.value().Str)) // Free-form text has no fields.
	}
	return Fields{m.members, f.err}
}

// Objects returns a list of objects.
func (f Fields) Objects(keys ...string) []Fields {
	var list []Fields
	for _, item := range f.get(keys).value().Array() {
		object, _ := parse([]byte(item.Raw)) // It was valid as a part of the whole.
		list = append(list, Fields{object.members, f.err})
	}
	return list
}
