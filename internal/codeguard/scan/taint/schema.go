package taint

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// schema describes data, as the values of Zod and Joi do. It is the effect of
// the call that made it, and that call's operands.
type schema struct {
	effect string
	parts  []*value
}

const maxSchemaDepth = 16

// schemaEffect handles the calls that make a schema, or use one.
func (r *run) schemaEffect(e *rules.Effect, c, on *call) *value {
	first := on.arg(0)
	switch e.Name {
	case "free-text", "base64", "free", "fixed", "shape", "array", "any-of", "pattern", "refine", "transform", "pipe", "unjudged":
		return &value{foreign: true, truth: 1, schema: &schema{e.Name, on.args}}
	case "parse":
		return r.parsed(first, on.arg(1), c, 0)
	case "safe-parse":
		data := r.parsed(first, on.arg(1), c, 0)
		return (&value{form: objectForm}).with("data", data).with("value", data)
	case "validator":
		// It names the part of the request, or is named after it.
		part, by := c.name, c.arg(0)
		if by.form == exact {
			part, by = by.text, c.arg(1)
		}
		return (&value{foreign: true, fields: slices.Clip(first.fields)}).with(schemaOf+part, by)
	case "described-route":
		return r.describedRoute(r.member(first, "request"))
	}
	return nil
}

// describedRoute returns middleware with the schemas of an OpenAPI route's request.
func (r *run) describedRoute(request *value) *value {
	v := &value{foreign: true}
	for _, part := range [][2]string{{"query", "query"}, {"params", "param"}, {"headers", "header"}, {"cookies", "cookie"}} {
		v = v.with(schemaOf+part[1], r.member(request, part[0]))
	}
	for _, content := range r.member(r.member(request, "body"), "content").fields {
		part := "form"
		if strings.HasSuffix(content.key, "json") {
			part = "json"
		}
		v = v.with(schemaOf+part, r.member(content.value, "schema"))
	}
	return v
}

// ownSchemas returns the schemas in a route's options, such as Fastify's
// {schema: {body}}, whose results replace those members of the request.
func (r *run) ownSchemas(options *value) []field {
	var found []field
	for _, part := range r.member(options, "schema").fields {
		if part.schema == nil && !part.foreign { // Plain JSON Schema is among the route's constraints.
			continue
		}
		by := part.value
		if options.field("attachValidation") != nil { // The handler may get what the schema refused.
			by = unknown
		}
		found = append(found, field{schemaOf + "." + strings.Replace(part.key, "querystring", "query", 1), by})
	}
	return found
}

// hasOwnSchema reports whether the route's own schema replaces a member of the request.
func (r *run) hasOwnSchema(member string) bool {
	return slices.ContainsFunc(r.schemas, func(f field) bool { return f.key == schemaOf+"."+member })
}

// schemaOf starts the names of the members in which middleware holds its schemas.
const schemaOf = "\x00schema "

// validated returns a part of a request after the route's schema for it.
func (r *run) validated(part string, data *value) *value {
	by := (&call{keywords: r.schemas}).keyword(schemaOf + part)
	if len(data.taints) == 0 {
		return data
	}
	return r.parsed(by, data, &call{node: data.taints[0].trail.node}, 0)
}

// parsed returns what a schema lets through of data.
func (r *run) parsed(by, data *value, c *call, depth int) *value {
	if by.form == objectForm && by.schema == nil { // Joi takes a bare shape.
		return r.shaped(by, data, c, depth)
	}
	if by.schema == nil || by.schema.effect == "unjudged" || depth > maxSchemaDepth {
		r.doubtMembers(data)
		return data.cleaned(safety{maybe: rules.All})
	}
	parts := &call{args: by.schema.parts}
	inner := func() *value { return r.parsed(parts.arg(0), data, c, depth+1) }
	switch by.schema.effect {
	case "free":
		return data
	case "free-text":
		return data.edit(func(t *taint) { t.structured, t.text = false, true })
	case "base64": // Its alphabet has no quote, space or dot, but what it decodes to may hold anything.
		if len(parts.args) > 0 && parts.arg(0).schema != nil {
			data = inner()
		}
		encoded := safety{safe: rules.SQL | rules.XSS, maybe: rules.All &^ rules.Deserialisation}
		return data.edit(func(t *taint) { t.structured, t.text, t.safety = false, true, t.or(encoded) })
	case "shape":
		return r.shaped(parts.arg(0), data, c, depth)
	case "array":
		return many(r.parsed(parts.arg(max(0, len(parts.args)-1)), data.element(), c, depth+1))
	case "any-of":
		return r.parsedByAny(parts.args, data, c, depth)
	case "pattern":
		return r.passed(inner(), func(v *value) *value { return matches("test", []*value{v, parts.arg(1)}) })
	case "refine":
		return r.passed(inner(), func(v *value) *value { return r.callback(parts.arg(1), c.node, v) })
	case "transform":
		if len(parts.arg(1).funcs) == 0 && len(parts.arg(1).names) == 0 {
			return inner().cleaned(safety{maybe: rules.All})
		}
		return r.callback(parts.arg(1), c.node, inner())
	case "pipe":
		return r.parsed(parts.arg(1), inner(), c, depth+1)
	}
	// Only a fixed value gets through.
	r.checked = r.checked.plus(vouch(data.taints, safeFor(rules.All)))
	return unknown
}

// shaped returns the members of data that a shape names, each after its schema.
func (r *run) shaped(shape, data *value, c *call, depth int) *value {
	if len(shape.fields) == 0 {
		return r.parsed(unknown, data, c, depth+1)
	}
	v := &value{form: objectForm}
	for _, f := range shape.fields {
		v.set(f.key, r.parsed(f.value, r.attr(data, f.key, nil), c, depth+1))
	}
	return v.sealed()
}

// parsedByAny returns what any of some schemas, or lists of them, lets through.
func (r *run) parsedByAny(schemas []*value, data *value, c *call, depth int) *value {
	v := unknown
	before := r.checked
	for _, by := range schemas {
		switch by.form {
		case exact: // the key that tells the alternatives apart
		case list:
			for _, alternative := range by.fields {
				v = join(v, r.parsed(alternative.value, data, c, depth+1))
				r.checked = before // What one alternative refuses, another may take.
			}
		default:
			v = join(v, r.parsed(by, data, c, depth+1))
			r.checked = before
		}
	}
	return v
}

// passed returns v once a test of it has said yes. That vouches for the raw data too.
func (r *run) passed(v *value, check func(*value) *value) *value {
	if !v.live {
		return v
	}
	unjudged := r.unjudged
	ifTrue, _ := check(v).outcomes()
	if r.unjudged > unjudged {
		ifTrue = ifTrue.plus(vouch(v.all(), safety{maybe: rules.All}))
	}
	r.checked = r.checked.plus(ifTrue)
	return ifTrue.apply(v)
}

// doubtMembers notes that data, with all that is in it, may have been checked.
func (r *run) doubtMembers(data *value) {
	for _, t := range data.taints {
		r.checked = r.checked.plus(facts{{t.id + ".*", safety{maybe: rules.All}}})
	}
}
