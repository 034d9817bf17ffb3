package store

import (
	"slices"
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
	all := append(fieldTerms(fields), outcomeTerms(outcome)...)
	for _, word := range recordWords(r) {
		all = append(all, word, stem(word))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

func fieldTerms(f api.Filter) []string {
	var all []string
	// A term names its field by position, so new fields go last.
	fields := [...]string{f.AgentID, f.SessionID, f.Scope, f.Transport, f.Rule, f.Kind, string(f.Decision), f.Key, strings.ToLower(f.Person), f.Trial}
	for i, value := range fields {
		if value != "" {
			all = append(all, "_"+string(rune('a'+i))+digest(value))
		}
	}
	return all
}

// outcomeTerms takes outcomes with commas between them.
func outcomeTerms(outcomes string) []string {
	var all []string
	for outcome := range strings.SplitSeq(outcomes, ",") {
		all = append(all, "_0"+digest(outcome))
	}
	return all
}

// stem returns the term that all words with the same first letters share. It
// finds them at the cost of one word, however many there are.
func stem(word string) string {
	letters := 0
	for at := range word {
		if letters == stemLength {
			return "__" + word[:at]
		}
		letters++
	}
	return "__" + word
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
	var all []string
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
