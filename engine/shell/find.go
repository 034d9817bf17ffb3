package shell

import (
	"slices"
	"strings"
)

// search is what one stand-in for the results of find stands for.
type search struct {
	dir, root word
	names     []string // every result has one of them; nil if that is not certain
	narrowed  bool     // some test keeps it from finding everything
}

// findTests is what the expression of a find has said so far.
type findTests struct {
	standIns []word // the patterns of -name and -path
	names    []string
	// An expression is alternatives, joined by -o. These describe the current one.
	named, narrowed, pruned bool
	// These say that an earlier alternative was not so.
	anyUnnamed, anyWide bool
}

// sweepingWords are the parts of an expression that leave nearly everything in.
var sweepingWords = []string{
	"-type", "-maxdepth", "-mindepth", "-depth", "-xdev", "-mount", "-follow", "-print", "-print0", "-a", "-and", "-not", "-true",
}

func (t *findTests) test(name string, operand word, negated bool) {
	isPattern := slices.Contains([]string{"-name", "-iname", "-path", "-ipath"}, name)
	if negated || slices.Contains(sweepingWords, name) {
		return
	}
	if isPattern {
		t.standIns = append(t.standIns, wildWord(strings.TrimPrefix(operand.text, "*/")))
	}
	if isPattern && strings.Trim(operand.text, "*./") == "" {
		return
	}
	t.narrowed = true
	if name == "-name" && !operand.unknown {
		t.named = true
		t.names = append(t.names, strings.ReplaceAll(operand.text, "[!", "[^"))
	}
}

func (t *findTests) nextAlternative() {
	if !t.pruned {
		t.anyUnnamed = t.anyUnnamed || !t.named
		t.anyWide = t.anyWide || !t.narrowed
	}
	t.named, t.narrowed, t.pruned = false, false, false
}

// results returns ROOT/NAME for each root and pattern, and notes what it stands for.
func (inv *invocation) results(roots []word, t *findTests, otherwise string) (items []word) {
	w := inv.w
	standIns := t.standIns
	if standIns == nil {
		standIns = []word{wildWord(otherwise)}
	}
	if w.searches == nil {
		w.searches = map[string]*search{}
	}
	for _, root := range roots {
		s := &search{dir: inv.dir, root: root, narrowed: t.narrowed && !t.anyWide}
		if t.named && !t.anyUnnamed {
			s.names = slices.Clip(t.names)
		}
		for _, name := range standIns {
			if w.spend(commandCost + len(root.text) + len(name.text)) {
				name.unknown = true
				item := w.join(root, name)
				w.searches[item.text] = s
				items = append(items, item)
			}
		}
	}
	return items
}

// findRoots splits the arguments of find into its folders and its expression.
func findRoots(args []word) (roots, expression []word) {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E"}, args[0].text) {
		args = args[1:]
	}
	count := slices.IndexFunc(args, func(v word) bool { return v.text != "" && strings.IndexByte("-(!", v.text[0]) >= 0 })
	if count < 0 {
		count = len(args)
	}
	if count == 0 {
		return []word{{text: "."}}, args
	}
	return args[:count], args[count:]
}

// execLength counts the words of the command after -exec.
func execLength(rest []word) int {
	for i, v := range rest {
		if v.text == ";" || v.text == "+" && i > 0 && rest[i-1].text == "{}" {
			return i
		}
	}
	return len(rest)
}

// find stands in for the files that it finds by ROOT/NAME, from -name and -path.
func (inv *invocation) find() {
	w := inv.w
	roots, args := findRoots(inv.argv[1:])
	for _, root := range roots {
		inv.addFile(root, Read).Listing = true
	}
	var tests findTests
	plainOutput, negated := true, false
	for len(args) > 0 && !w.stopped {
		name, operand, taken := args[0].text, word{}, 0
		args = args[1:]
		if len(args) > 0 {
			operand = args[0]
		}
		switch name {
		case "-name", "-iname", "-path", "-ipath":
			tests.test(name, operand, negated)
			taken = 1
		case "-o", "-or", ",":
			tests.nextAlternative()
		case "(":
			// What a negated group leaves in cannot be told from its tests.
			tests.anyUnnamed, tests.anyWide = tests.anyUnnamed || negated, tests.anyWide || negated
		case "-prune":
			tests.standIns, tests.pruned = nil, true
			if len(args) > 0 && (operand.text == "-exec" || operand.text == "-print" || operand.text == "-print0") {
				tests.standIns, tests.pruned = wildWords(tests.names), false
			}
		case "-delete":
			for _, v := range inv.results(roots, &tests, ".") {
				inv.addFile(v, Delete).Tree = true
				inv.addDeleted(v)
			}
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			inv.addFile(operand, Write)
		case "-printf", "-ls":
			plainOutput = false
		case "-exec", "-execdir", "-ok", "-okdir":
			command := args[:execLength(args)]
			inv.within(func() { w.nested(func() { w.runFor(command, "{}", inv.results(roots, &tests, "*")) }) })
			plainOutput, taken = false, len(command)+1
		default:
			if len(name) > 2 && name[0] == '-' && !isNumber(name[1:]) {
				tests.test(name, operand, negated)
			}
		}
		negated = name == "!" || name == "-not"
		args = args[min(taken, len(args)):]
	}
	if w.out != nil && plainOutput {
		inv.println(inv.results(roots, &tests, "*")...)
		w.out.names = len(tests.standIns) > 0
	} else if w.out != nil {
		w.out.opaque = true
	}
}

func wildWords(patterns []string) []word {
	var words []word
	for _, pattern := range patterns {
		words = append(words, wildWord(pattern))
	}
	return words
}
