//go:build cgo

package index_test

import (
	"reflect"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/front"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/outline"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
	"github.com/vanzik/vanzik/internal/testkit"
)

// alone is a project with no other files.
type alone struct{}

func (alone) Exists(string) bool             { return false }
func (alone) Config(string) []byte           { return nil }
func (alone) File(string) *ir.File           { return nil }
func (alone) Package(string) []string        { return nil }
func (alone) Defining(string) []string       { return nil }
func (alone) Constrained(string) rules.Kinds { return 0 }

// survive runs all that reads a file, without the index's recovery from panics.
func survive(t *testing.T, set *rules.Set, name, src string) {
	for _, s := range outline.Of(name, []byte(src)) {
		if s.Line < 1 || s.EndLine < s.Line {
			t.Errorf("%q: the range of %+v", src, s)
		}
	}
	if ir.LanguageOf(name) == "" {
		return
	}
	body, err := front.Lower(name, []byte(src))
	if err != nil {
		return
	}
	encoded := ir.Encode(body)
	if !reflect.DeepEqual(ir.Encode(ir.Decode(encoded)), encoded) {
		t.Errorf("%q changes when it is decoded", src)
	}
	_, err = taint.Analyse(t.Context(), alone{}, set, ir.NewFile(name, body))
	testkit.Must(t, err)
}

func TestHalfWrittenCode(t *testing.T) {
	set, err := rules.Load(nil)
	testkit.Must(t, err)
	for _, p := range loadPairs(t) {
		for name, src := range p.fixed {
			for cut := 0; cut < len(src); cut += 23 {
				survive(t, set, name, src[:cut])
				survive(t, set, name, src[:cut]+src[min(cut+6, len(src)):])
			}
		}
	}
}

func FuzzAnalyse(f *testing.F) {
	set, err := rules.Load(nil)
	testkit.Must(f, err)
	for _, p := range loadPairs(f) {
		for name, src := range p.fixed {
			f.Add(name, src)
		}
	}
	f.Fuzz(func(t *testing.T, name, src string) { survive(t, set, name, src) })
}
