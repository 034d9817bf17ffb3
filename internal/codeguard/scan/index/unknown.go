package index

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

// otherLanguages are the extensions of code that can answer requests, and that no front end reads.
var otherLanguages = []string{
	".astro", ".c", ".cc", ".clj", ".cpp", ".cs", ".dart", ".erl", ".ex", ".groovy", ".hs", ".java", ".kt",
	".lua", ".php", ".pl", ".rb", ".rs", ".scala", ".svelte", ".swift", ".vue",
}

// unknownCode says where a check has found nothing only because it could not
// look: in files of other languages, and in a project or a named part of one whose
// framework is unknown.
func (x *Index) unknownCode(named []string, wanted func(string) bool) []string {
	var gaps []string
	others := map[string]int{}
	hasCode, hasRequests := false, false
	for name, f := range x.files {
		hasRequests = hasRequests || f.Result.HasRequests
		extension := strings.ToLower(path.Ext(name))
		switch {
		case !wanted(name):
		case ir.LanguageOf(name) != "":
			hasCode = true
		case slices.Contains(named, name):
			gaps = append(gaps, name+" was not analysed, only searched for secrets: it is not JavaScript, TypeScript, Python or Go")
		case slices.Contains(otherLanguages, extension):
			others[extension]++
		}
	}
	slices.Sort(gaps)
	for _, extension := range slices.Sorted(maps.Keys(others)) {
		gaps = append(gaps, fmt.Sprintf("%s files (%d) were not analysed, only searched for secrets", extension, others[extension]))
	}
	if hasCode && !hasRequests {
		return append(gaps, "no request sources were found, so no flow was followed; if the project has a web framework, the rules do not know it")
	}
	for _, name := range named {
		if x.isUnreached(name) {
			gaps = append(gaps, "no request sources were found in "+name+" or in code that uses it; if it has a web framework, the rules do not know it")
		}
	}
	return gaps
}

// isUnreached reports whether a file or a folder has code, none of which reads a request or is used by code that does.
func (x *Index) isUnreached(asked string) bool {
	var code []*file
	for name, f := range x.files {
		if !f.Content.Parsed || !repo.Within(name, asked) {
			continue
		}
		if f.Result.HasRequests {
			return false
		}
		code = append(code, f)
	}
	return len(code) > 0 && !slices.ContainsFunc(code, x.isUsed)
}

// isUsed reports whether the analysis of another file has read one of a file's
// declarations. Only that of a file with requests looks beyond itself.
func (x *Index) isUsed(f *file) bool {
	lowered := x.decode(f.Path, f.Content)
	if lowered == nil {
		return false
	}
	for name := range lowered.Decls {
		if len(x.readers[ir.DeclSymbol(lowered.Module(), name)]) > 0 {
			return true
		}
	}
	return false
}
