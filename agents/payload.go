package agents

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vanzik/vanzik/settingsedit"
)

// NewPayload reads a hook's standard input, which must be one JSON object.
//
// A key that is repeated is an error only once a plugin reads it: programs
// disagree on which value counts, but a repeat among an MCP tool's arguments
// must not cost the call its verdict.
func NewPayload(raw []byte, h Host) (Payload, error) {
	raw = bytes.TrimSpace(settingsedit.TrimBOM(raw))
	if len(raw) == 0 {
		return Payload{Host: h}, errors.New("the input is empty")
	}
	root, err := parse(raw)
	if err != nil {
		return Payload{Host: h}, errors.New("the input is not valid JSON")
	}
	if root.raw.Kind() != '{' {
		return Payload{Host: h}, errors.New("the input is not a JSON object")
	}
	return Payload{JSON: raw, Host: h, members: root.members}, nil
}

// Fields starts a reading of the payload.
func (p Payload) Fields() Fields {
	if p.members == nil {
		root, _ := parse(p.JSON) // What is no object has no fields.
		p.members = root.members
	}
	return Fields{members: p.members, err: new(error)}
}

// member is a valid JSON value, with its key if it lies in an object.
type member struct {
	key string
	// raw is a part of the input. It is decoded only when a plugin asks for it:
	// most of a large payload is the contents of a write, which no check needs.
	raw jsontext.Value
	// members are those of an object, in order and with any repeats.
	members []member
}

// parse validates one JSON value and indexes its objects, in a single pass.
// The decoder refuses nesting beyond 10,000 levels, which bounds the recursion.
func parse(data []byte) (member, error) {
	// Given a bytes.Buffer, the decoder reads in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := parseValue(decoder, data)
	if err != nil {
		return member{}, err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return member{}, errors.New("there is more than one value")
	}
	return root, nil
}

func parseValue(decoder *jsontext.Decoder, data []byte) (member, error) {
	if decoder.PeekKind() != '{' {
		raw, err := decoder.ReadValue()
		end := int(decoder.InputOffset())
		return member{raw: data[end-len(raw) : end]}, err
	}
	if _, err := decoder.ReadToken(); err != nil {
		return member{}, err
	}
	start := decoder.InputOffset() - 1
	var object member
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return member{}, err
		}
		if token.Kind() == '}' {
			object.raw = data[start:decoder.InputOffset()]
			return object, nil
		}
		key := token.String()
		value, err := parseValue(decoder, data)
		if err != nil {
			return member{}, err
		}
		value.key = key
		object.members = append(object.members, value)
	}
}
