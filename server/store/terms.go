package store

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// One full-text index serves any mix of filters and words. Terms that are not
// words start with "_", which no word holds.

const (
	maxWord        = 40 // bytes of a word that are indexed
	stemLength     = 3  // characters
	maxSearchWords = 32 // Further words of a search are ignored.

	stemMark     = "__"
	outcomeField = '0'
)

// terms returns what a record can be found by: each field that can be filtered
// on, its words, and their stems.
func terms(r *api.Record) string {
	fields := api.Filter{
		AgentID: r.AgentID, SessionID: r.SessionID, Scope: r.Request.Scope, Transport: r.Transport,
		Rule: r.Result.MatchedRule, Kind: r.Kind, Decision: r.Result.Decision, Key: r.Key, Person: r.Person,
	}
	if r.Trial != nil {
		fields.Trial = r.Trial.Version
	}
	outcome := api.OutcomeOf(r)
	if outcome == api.OutcomeTest {
		fields.Kind, fields.Decision = api.KindTest, "" // A test is among nobody's denials.
	}
	// Every check pays for this, so it fills one buffer. Both indexes drop repeated terms.
	text := appendFields(make([]byte, 0, 512), fields)
	text = appendField(text, outcomeField, outcome)
	for _, word := range recordWords(r) {
		text = append(text, word...)
		text = append(text, " "+stemMark...)
		text = append(text, firstLetters(word)...)
		text = append(text, ' ')
	}
	return string(text)
}

// appendField adds the term for a field's value, and a space.
func appendField(text []byte, field byte, value string) []byte {
	sum := sha256.Sum256([]byte(value))
	return append(hex.AppendEncode(append(text, '_', field), sum[:8]), ' ')
}

func appendFields(text []byte, f api.Filter) []byte {
	// A term names its field by position, so new fields go last.
	fields := [...]string{f.AgentID, f.SessionID, f.Scope, f.Transport, f.Rule, f.Kind, string(f.Decision), f.Key, strings.ToLower(f.Person), f.Trial}
	field := byte('a')
	for _, value := range fields {
		if value != "" {
			text = appendField(text, field, value)
		}
		field++
	}
	return text
}

func fieldTerms(f api.Filter) []string { return strings.Fields(string(appendFields(nil, f))) }

// outcomeTerms takes outcomes with commas between them.
func outcomeTerms(outcomes string) []string {
	var text []byte
	for outcome := range strings.SplitSeq(outcomes, ",") {
		text = appendField(text, outcomeField, outcome)
	}
	return strings.Fields(string(text))
}

// stem returns the term that all words with the same first letters share. It
// finds them at the cost of one word, however many there are.
func stem(word string) string { return stemMark + firstLetters(word) }

func firstLetters(word string) string {
	letters := 0
	for at := range word {
		if letters == stemLength {
			return word[:at]
		}
		letters++
	}
	return word
}

func recordWords(r *api.Record) []string {
	req := &r.Request
	texts := []string{
		req.Command, req.Path, req.URL, req.Domain, req.Meta[engine.MetaCwd], req.Meta[engine.MetaTool], req.Meta[engine.MetaArguments],
		r.AgentID, r.SessionID, r.Key, r.Result.ApprovalID,
	}
	if r.Result.Decision != engine.Allow || r.Kind != api.KindCheck {
		texts = append(texts, r.Result.Reason, r.Result.MatchedRule)
	}
	return words(strings.Join(texts, " "))
}

// searchWords returns the words of a search that must be whole, and the last,
// which may be the start of one.
func searchWords(search string) (whole []string, start string) {
	all := words(search)
	if len(all) == 0 {
		return nil, ""
	}
	all = all[:min(len(all), maxSearchWords)]
	return all[:len(all)-1], all[len(all)-1]
}

// words returns the runs of letters and digits in text, in lower case. In a
// script that is written without spaces, each character is a word, and so is
// each pair of them.
func words(text string) []string {
	all := make([]string, 0, 32)
	add := func(word string) {
		if len(word) > maxWord {
			word = strings.ToValidUTF8(word[:maxWord], "")
		}
		if word != "" {
			all = append(all, word)
		}
	}
	for run := range strings.FieldsFuncSeq(strings.ToLower(text), separates) {
		spaced, previous := 0, "" // where the open word starts, and the character before
		for at, r := range run {
			if !unspaced(r) {
				previous = ""
				continue
			}
			add(run[spaced:at])
			spaced = at + utf8.RuneLen(r)
			add(run[at:spaced])
			if previous != "" {
				add(previous + run[at:spaced])
			}
			previous = run[at:spaced]
		}
		add(run[spaced:])
	}
	return all
}

func separates(r rune) bool {
	accent := r >= utf8.RuneSelf && unicode.IsMark(r)
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !accent
}

// unspaced includes Korean, which joins its particles to the word before.
func unspaced(r rune) bool {
	const longVowel = 'ー' // Japanese, but in none of its scripts' tables
	return r >= utf8.RuneSelf && (r == longVowel ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
