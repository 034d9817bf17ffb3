// Package secrets finds credentials in text by their spelling.
package secrets

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

const (
	maxPerRule = 100
	// A match reaches at most this far before and after the text that it contains.
	before, after = 100, 400
)

// placeholder matches what people write where a secret would go.
var placeholder = regexp.MustCompile(`(?i)example|x{5}|0{8}|your|placeholder|redacted|dummy|changeme`)

// notForProduction matches the paths of keys that are made for trying things out.
// Anyone can make a key; a provider's token in such a file is a real one.
var notForProduction = regexp.MustCompile(`(?i)(^|[/._-])(test(s|ing)?|specs?|examples?|samples?|demos?|dummy|fake|local(host)?|dev)([/._-]|$)`)

// Find returns the secrets in a file. A finding never holds the secret itself.
func Find(set *rules.Set, name string, src []byte) []taint.Finding {
	var found []taint.Finding
	for _, s := range set.Secrets {
		for _, m := range matches(s, src) {
			// The last group, if there is one, is the random part.
			secret := src[max(m[len(m)-2], 0):max(m[len(m)-1], 0)]
			if placeholder.Match(secret) || distinct(secret) < min(len(secret)/2, 8) {
				continue
			}
			sum := sha256.Sum256(secret)
			id := hex.EncodeToString(sum[:8])
			line := 1 + bytes.Count(src[:m[0]], []byte("\n"))
			f := taint.Finding{Finding: s.Rule.Finding(protocol.Hop{File: name, Line: line, Text: s.Label}), Input: id, Shape: id}
			trialKey := s.Rule.ID == "private-key" && notForProduction.MatchString(name)
			if trialKey || taint.IsTest(name) {
				f.ForReview("it is probably made for a test or an example")
			}
			found = append(found, f)
		}
	}
	return found
}

// matches runs a secret's pattern only near the text that every match contains.
func matches(s rules.Secret, src []byte) [][]int {
	var found [][]int
	for _, text := range s.Contains {
		for at := 0; len(found) < maxPerRule; {
			i := bytes.Index(src[at:], []byte(text))
			if i < 0 {
				break
			}
			from, hit := max(0, at+i-before), at+i
			at = hit + max(1, len(text))
			for _, m := range s.Matches.FindAllSubmatchIndex(src[from:min(len(src), at+after)], -1) {
				for j := range m {
					m[j] += from
				}
				if m[0] <= hit && hit < m[1] {
					found, at = append(found, m), max(at, m[1])
				}
			}
		}
	}
	return found
}

func distinct(text []byte) int { return len(slices.Compact(slices.Sorted(slices.Values(text)))) }
