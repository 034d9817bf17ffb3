package findings

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/vanzik/vanzik/internal/base/version"
)

type object = map[string]any

// sarif returns the report as a SARIF 2.1.0 log.
func (r Report) sarif() object {
	rules, results, accepted := []object{}, []object{}, []object{}
	var ids []string
	for _, f := range r.Findings {
		// GitHub ignores a result's suppressions and opens an alert, so an accepted finding is no result.
		if f.Accepted != "" {
			accepted = append(accepted, object{"ruleId": f.Rule, "message": f.Message, "location": f.location(), "justification": f.Accepted})
			continue
		}
		if !slices.Contains(ids, f.Rule) {
			ids = append(ids, f.Rule)
			rules = append(rules, r.sarifRule(f))
		}
		results = append(results, f.sarif(slices.Index(ids, f.Rule)))
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": cmp.Or(r.Tool, "vanzik"), "version": version.Version, "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
			"properties": object{"accepted": accepted},
		}},
	}
}

func (r Report) sarifRule(f Finding) object {
	summary := f.Rule
	if i := slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.ID == f.Rule }); i >= 0 {
		summary = r.Rules[i].Summary
	}
	return object{"id": f.Rule, "shortDescription": object{"text": summary}}
}

func (f Finding) sarif(ruleIndex int) object {
	text := f.Message
	if f.Fix != "" {
		text += "\nFix: " + f.Fix
	}
	result := object{
		"ruleId": f.Rule, "ruleIndex": ruleIndex, "level": f.Severity,
		"message": object{"text": text}, "locations": []object{f.location()},
	}
	if len(f.Flow) > 0 {
		var steps []object
		for _, step := range f.Flow {
			location := step.location()
			location["message"] = object{"text": step.Message}
			steps = append(steps, object{"location": location})
		}
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	if len(f.Properties) > 0 {
		result["properties"] = f.Properties
	}
	return result
}

func (p Place) location() object {
	region := object{"startLine": max(p.Line, 1)}
	if p.Column > 0 {
		region["startColumn"] = p.Column
	}
	return object{"physicalLocation": object{"artifactLocation": object{"uri": (&url.URL{Path: p.File}).String()}, "region": region}}
}
