package rulebook

import (
	"regexp"
	"slices"
	"strings"
)

// programNames returns a program's name with the others that it is installed under.
func programNames(name string) string {
	if plain := strings.TrimSuffix(name, "3"); plain == "python" || plain == "pip" {
		return plain + "|" + plain + "3|" + plain + "3.*"
	}
	return name
}

// flagSynonyms are the spellings of one flag, by the words that a command starts with.
var flagSynonyms = map[string][]string{
	"rm":         {"f|force", "r|R|recursive"},
	"git":        {"f|force"},
	"git add":    {"A|all"},
	"git commit": {"n|no-verify", "a|all"},
	"git branch": {"d|delete"},
	"git push":   {"d|delete"},
	"docker":     {"a|all"},
	"npm":        {"g|global"},
}

// subcommandSynonyms are the spellings of one subcommand, by program.
var subcommandSynonyms = map[string][]string{
	"npm":  {"install|i|add", "uninstall|un|remove|rm", "run|run-script"},
	"pnpm": {"install|i", "remove|rm|uninstall|un"},
	"bun":  {"install|i", "remove|rm"},
}

// widen gives a rule for a command the other ways to say the same.
func widen(it *item) {
	flags := flagSynonyms[it.Command]
	if len(it.Args) > 0 {
		flags = slices.Concat(flags, flagSynonyms[it.Command+" "+it.Args[0]])
		it.Args[0] = withSynonyms(it.Args[0], subcommandSynonyms[it.Command])
	}
	for i, name := range it.Flags {
		it.Flags[i] = withSynonyms(name, flags)
	}
	switch {
	case len(it.Args) > 0 && slices.Contains([]string{"npx", "bunx", "pnpx"}, it.Command) && !strings.Contains(it.Args[0], "@"):
		it.Args[0] += "|" + it.Args[0] + "@*"
	case it.Command == "git" && len(it.Args) == 3 && it.Args[0] == "push" && it.Args[1] == "origin" && namesBranch(it.Args[2]):
		// A bare git push, and one of HEAD, go there too.
		it.Args, it.Branch = it.Args[:1], it.Args[2]
	}
}

func namesBranch(refspec string) bool {
	return !strings.ContainsAny(refspec, ":+@$`") && !strings.EqualFold(refspec, "HEAD") &&
		!strings.HasPrefix(refspec, "refs/") && !strings.HasPrefix(refspec, "heads/")
}

func withSynonyms(word string, synonyms []string) string {
	for _, names := range synonyms {
		if slices.Contains(strings.Split(names, "|"), word) {
			return names
		}
	}
	return word
}

// statementSpellings returns the patterns for a statement. One that names a table
// also meets it in quotes, in a schema, and after words such as IF EXISTS.
func statementSpellings(statement string) string {
	const verbs = `DROP (?:TABLE|VIEW|INDEX|SCHEMA|DATABASE)|ALTER TABLE|TRUNCATE|DELETE FROM|INSERT INTO|UPDATE`
	statement = strings.Replace(statement, "TRUNCATE TABLE", "TRUNCATE", 1)
	parts := regexp.MustCompile(`^(` + verbs + `) (\w+)(.*)$`).FindStringSubmatch(statement)
	if parts == nil || parts[2] == "IF" {
		return statement + " *"
	}
	verb, name, rest := parts[1], parts[2], parts[3]
	var patterns []string
	for _, spelt := range []string{" " + name, " * " + name, " *." + name, ` *"` + name + `"`, " *`" + name + "`"} {
		patterns = append(patterns, verb+spelt+rest+" *")
	}
	return strings.Join(patterns, "|")
}
