package highlight

import (
	"path"
	"strings"
	"sync"
)

// region is a comment or a string.
type region struct {
	class       Class
	open, close string // without close, it ends with its line
	multiline   bool
	escapes     bool // a backslash protects the next character
	startsWord  bool // it cannot start inside a word
	limit       int  // if set, anything longer is no such region
}

type language struct {
	regions  []region
	keywords map[string]bool
	anyCase  bool
}

// languageOf returns the language of a file, by its name or extension, or nil.
func languageOf(name string) *language {
	name = strings.ToLower(path.Base(name))
	if l := languages()[name]; l != nil {
		return l
	}
	return languages()[path.Ext(name)]
}

var languages = sync.OnceValue(func() map[string]*language {
	comment := func(open, end string) region {
		return region{class: Comment, open: open, close: end, multiline: end != ""}
	}
	quoted := func(quote string, multiline, escapes bool) region {
		return region{class: String, open: quote, close: quote, multiline: multiline, escapes: escapes}
	}
	var (
		slashes, stars = comment("//", ""), comment("/*", "*/")
		double, single = quoted(`"`, false, true), quoted("'", false, true)
		triple         = quoted(`"""`, true, true)
		hash           = region{class: Comment, open: "#", startsWord: true}
		literal        = region{class: String, open: "'", close: "'", startsWord: true}
	)
	all := map[string]*language{}
	add := func(names, keywords string, regions ...region) *language {
		l := &language{regions: regions, keywords: map[string]bool{}}
		for word := range strings.FieldsSeq(keywords) {
			l.keywords[word] = true
		}
		for name := range strings.FieldsSeq(names) {
			all[name] = l
		}
		return l
	}
	const flow = "if else for while break continue return true false "
	const curly = flow + "do switch case default const static enum class try catch throw new this public private protected void "

	add(".go", `if else for break continue return true false nil switch case default const var type func struct interface
		map chan go defer select range goto fallthrough package import iota`,
		slashes, stars, double, single, quoted("`", true, false))
	add(".py .pyi .bzl", `if elif else for while break continue return True False None and or not in is def class lambda
		import from as with try except finally raise assert pass del yield async await global nonlocal`,
		comment("#", ""), triple, quoted("'''", true, true), double, single)
	add(".js .mjs .cjs .jsx .ts .mts .cts .tsx", curly+`let var function async await yield import export from as of in
		extends implements interface typeof instanceof delete finally super null undefined readonly`,
		slashes, stars, double, single, quoted("`", true, true))
	add(".rs", flow+`fn let mut const static struct enum trait impl type pub use mod crate self Self super match loop in
		as where move ref dyn async await unsafe extern`,
		slashes, stars, quoted(`"`, true, true), region{class: String, open: "'", close: "'", escapes: true, limit: 3})
	add(".c .h .cc .cpp .cxx .hpp .hh .m .mm .proto", curly+`struct union typedef sizeof extern inline goto int char long short
		float double bool unsigned signed auto namespace template typename using virtual nullptr include define ifdef ifndef endif`,
		slashes, stars, double, single)
	add(".java .kt .kts .scala .cs .swift .dart .groovy .gradle", curly+`import package namespace using interface extends implements
		abstract final finally throws override super null nil var val let fun func struct async await in is int long boolean bool`,
		slashes, stars, triple, double, single)
	add(".php", curly+"function namespace use foreach as elseif extends implements interface finally echo null",
		slashes, stars, hash, double, single)
	add(".rb .rake gemfile rakefile", `if elsif else unless case when while until for do end def class module begin rescue ensure
		return yield self nil true false and or not require`, hash, double, single)
	add(".sh .bash .zsh makefile .mk", "if then elif else fi for in while until do done case esac function return local export",
		hash, quoted(`"`, true, true), literal)
	add("dockerfile", "FROM AS RUN CMD COPY ADD ENV ARG WORKDIR USER EXPOSE ENTRYPOINT LABEL VOLUME", hash, double, literal)
	add(".yaml .yml .toml .ini .cfg .conf .tf", "true false null", hash, triple, double, literal)
	add(".json .jsonc .jsonl", "true false null", slashes, stars, double)
	add(".css .scss .less", "important media import", stars, double, single)
	add(".html .htm .xml .svg .vue .svelte", "", comment("<!--", "-->"), double)
	add(".sql", `select from where and or not null insert into values update set delete create alter drop table index primary key
		join left inner on as group order by having limit union with case when then else end in is distinct references`,
		comment("--", ""), stars, quoted("'", true, false)).anyCase = true
	return all
})
