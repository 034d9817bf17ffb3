// Package dialect says how the languages differ once they are lowered, so that
// the taint analysis names none of them. What a library does is in the rules.
package dialect

import (
	"path"
	"regexp"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/resolve"
)

// Dialect is one language's ways.
type Dialect struct {
	// Resolve returns the project's module that a file imports as spec, or "".
	Resolve func(tree resolve.Tree, from, spec string) string
	// Library returns the rules' name for an imported library.
	Library func(spec string) string
	// OwnName returns the rules' name for one of the project's modules, given without its extension.
	OwnName func(module string) string
	// Submodule, if set, returns the module that is a member of another, or "".
	Submodule func(tree resolve.Tree, module, name string) string

	// FolderModules: all the files of a folder share their top-level names.
	FolderModules bool
	// DefaultExports: a module can be one value, which is also its member "default".
	DefaultExports bool
	// OutsideMethods: a method can be declared outside its class.
	OutsideMethods bool
	// Constructors: a class has an initialiser. Without them, calling a type converts to it.
	Constructors bool
	// EnforcedTypes: a value always is of its declared type.
	EnforcedTypes bool
	// SubscriptGenerics: name[T] can be a generic type or function.
	SubscriptGenerics bool
	// LoopsOverKeys: a loop over a dictionary sees its keys.
	LoopsOverKeys bool
	// NilCollections: an unset variable is an empty list, and one loop serves lists and maps.
	NilCollections bool
	// GlobalRequests: any function can read the request, without being given it.
	GlobalRequests bool
	// JoinKeepsRoot: a part that starts with a slash does not replace the path before it.
	JoinKeepsRoot bool

	// ErrorHandlerParams is the number of parameters that marks middleware as an error handler, or 0.
	ErrorHandlerParams int
	// ToText names the built-in that turns an object into text, and TextMethod the method that it calls.
	ToText, TextMethod string
}

// Of returns the dialect of a language.
func Of(language ir.Language) *Dialect {
	switch language {
	case ir.Go:
		return &Dialect{
			Resolve: resolve.Go, Library: withoutMajorVersion, OwnName: unchanged,
			FolderModules: true, OutsideMethods: true, EnforcedTypes: true, SubscriptGenerics: true,
			NilCollections: true, JoinKeepsRoot: true, ToText: "String", TextMethod: "String",
		}
	case ir.Python:
		return &Dialect{
			Resolve: resolve.Python, Library: unchanged, OwnName: dotted, Submodule: pythonSubmodule,
			Constructors: true, SubscriptGenerics: true, LoopsOverKeys: true, GlobalRequests: true,
			ToText: "str", TextMethod: "__str__",
		}
	}
	return &Dialect{
		Resolve: resolve.JavaScript, Library: nodeLibrary, OwnName: withoutIndex,
		DefaultExports: true, OutsideMethods: true, Constructors: true, JoinKeepsRoot: true,
		ErrorHandlerParams: 4, ToText: "String", TextMethod: "toString",
	}
}

func unchanged(name string) string { return name }

var majorVersion = regexp.MustCompile(`/v\d+\b`)

func withoutMajorVersion(spec string) string { return majorVersion.ReplaceAllString(spec, "") }

// oneFunction matches the modules that hold a single function of a library, such as lodash/template.
var oneFunction = regexp.MustCompile(`^(lodash|lodash-es|validator)/(?:es/)?(?:lib/)?(\w+)(?:\.js)?$`)

func nodeLibrary(spec string) string {
	return withoutMajorVersion(oneFunction.ReplaceAllString(strings.TrimPrefix(spec, "node:"), "$1.$2"))
}

func withoutIndex(module string) string { return strings.TrimSuffix(module, "/index") }

func dotted(module string) string {
	return strings.ReplaceAll(strings.TrimSuffix(module, "/__init__"), "/", ".")
}

func pythonSubmodule(tree resolve.Tree, module, name string) string {
	dir, base := path.Split(module)
	if base != "" && base != "__init__.py" {
		return ""
	}
	return resolve.PythonAt(tree, path.Join(dir, name))
}
