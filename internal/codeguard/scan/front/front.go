// Package front lowers source files to the IR. Each language's front end is in
// a folder below this one, and knows syntax only: what a library does is in the rules.
package front

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/vanzik/vanzik/internal/codeguard/scan/front/golang"
	"github.com/vanzik/vanzik/internal/codeguard/scan/front/javascript"
	"github.com/vanzik/vanzik/internal/codeguard/scan/front/python"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

// MaxSize is the size of the largest source file that is parsed.
const MaxSize = 1 << 20

// A file is taken as minified when it is at least this big, with lines this long on average.
const minifiedSize, minifiedLine = 10 << 10, 500

// Lower returns the top-level code of a file in one of the languages. It makes
// what it can of code with syntax errors.
func Lower(name string, src []byte) (*ir.Node, error) {
	// An inline source map is one long comment at the end.
	if i := bytes.LastIndex(src, []byte("\n//# sourceMappingURL=")); i >= 0 && !bytes.ContainsAny(bytes.TrimSpace(src[i:]), "\r\n") {
		src = src[:i+1]
	}
	switch {
	case len(src) > MaxSize:
		return nil, fmt.Errorf("larger than %d MiB", MaxSize>>20)
	case len(src) > minifiedSize && len(src) > minifiedLine*(1+bytes.Count(src, []byte("\n"))):
		return nil, errors.New("minified")
	}
	language := ir.LanguageOf(name)
	if language == ir.Go {
		return golang.Lower(src)
	}
	tree, err := syntax.Parse(name, src)
	if err != nil {
		return nil, err
	}
	if language == ir.Python {
		return ir.WithErrorAt(tree.ErrorLine, python.Lower(tree)), nil
	}
	return ir.WithErrorAt(tree.ErrorLine, javascript.Lower(tree)), nil
}
