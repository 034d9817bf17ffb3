package shell

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// invocation is a command whose words are being given their meaning.
type invocation struct {
	Command
	w    *walker
	argv []word
	dir  word     // where its operands start, after options such as -C
	spec *program // of its innermost subcommand; empty for an unknown program

	uses       []use
	operands   []word  // of spec, but not those in rest
	rest       []word  // the command that it wraps, or its script's arguments
	tool       []word  // the command of a tool that it probably starts
	skipped    int     // operands that an option stands in for
	modes      []role  // of the options without a value
	lastSearch *search // the last whose results it destroys
	// beforeDashes is 1 more than the count of operands before a --, or 0 without one.
	beforeDashes int
}

// use is a word and what the program does with it.
type use struct {
	role role
	word
}

var (
	unknownProgram = &program{repeated: -1}
	// unknownWrapper has a known program after its --. Where that runs is anyone's guess.
	unknownWrapper = &program{repeated: -1, remote: true}
)

func (inv *invocation) mode(r role) bool { return slices.Contains(inv.modes, r) }

func (inv *invocation) findSpec() *program {
	name := inv.Name
	mayBeAlias := inv.PowerShell && !strings.ContainsAny(inv.Words[0], `/\.`)
	if mayBeAlias && !slices.ContainsFunc(inv.Words[1:], isUnixCluster) {
		if spec := findProgram(aliasPrefix + name); spec != nil {
			inv.Name = spec.name
			return spec
		}
	}
	if spec := findProgram(name); spec != nil {
		return spec
	}
	// python3.12 is python, and mkfs.ext4 is mkfs.
	if stem := strings.TrimRight(name, "0123456789."); stem != name || strings.HasPrefix(name, "mkfs.") {
		stem, _, _ = strings.Cut(stem, ".")
		if spec := findProgram(stem); spec != nil {
			return spec
		}
	}
	return unknownProgram
}

// isUnixCluster spots the likes of -rf: outside Windows, PowerShell's rm is rm.
func isUnixCluster(s string) bool {
	if strings.HasPrefix(s, "--") {
		return true
	}
	return len(s) > 2 && s[0] == '-' && strings.Trim(s[1:], "rRfvd") == ""
}

// argReader takes a command's words one at a time. Only next and takeRest move on.
type argReader struct {
	*invocation
	unread []word

	subcommandAt int  // the index of the first subcommand, or 0
	flagsEnded   bool // a -- has been read
	mayBeValue   bool // the last word was an unknown flag, so the next may be its value
}

func (r *argReader) next() word {
	v := r.unread[0]
	r.unread = r.unread[1:]
	return v
}

func (r *argReader) takeRest() []word {
	rest := r.unread
	r.unread = nil
	return rest
}

// position is the index of the word that was read last.
func (r *argReader) position() int { return len(r.argv) - len(r.unread) - 1 }

// parse sorts the words into flags and operands, and gives them their roles.
func (inv *invocation) parse() {
	inv.spec = inv.findSpec()
	// A program that PowerShell starts reads its own flags.
	unknownCmdlet := inv.spec == unknownProgram && strings.Contains(inv.Name, "-")
	inv.PowerShell = inv.PowerShell && (inv.spec.isCmdlet || unknownCmdlet)
	inv.Args = make([]string, 0, len(inv.argv)-1)
	r := argReader{invocation: inv, unread: inv.argv[1:]}
	for len(r.unread) > 0 {
		switch v := r.next(); {
		case v.text == "--" && inv.spec.dashes:
			r.values(option{values: []role{roleCommand}}, nil)
		case v.text == "--" && !r.flagsEnded:
			r.endFlags()
		case !r.flagsEnded && r.isFlag(v.text):
			r.flag(v)
		default:
			r.operand(v)
		}
	}
	if inv.spec == unknownProgram && inv.rest != nil {
		inv.spec = unknownWrapper
	}
	inv.assignRoles()
	start := max(r.subcommandAt, 1)
	if start > 1 || inv.Name != inv.Words[0] {
		inv.Plain = append([]string{inv.Name}, inv.Words[start:]...)
	}
}

// endFlags reads a --. A known program after that of an unknown one is a command.
func (r *argReader) endFlags() {
	mayWrap := r.spec == unknownProgram && (r.subcommandAt == 0 || r.Words[r.subcommandAt] == "exec")
	if mayWrap && len(r.unread) > 1 && findProgram(r.unread[0].text) != nil {
		r.rest = r.unread
		r.uses = append(r.uses, use{role: roleCommand})
	}
	r.flagsEnded, r.mayBeValue = true, false
	r.beforeDashes = len(r.operands) + 1
}

func (r *argReader) operand(v word) {
	r.Args = append(r.Args, v.text)
	if v.text == "" && r.mode(roleEdit) {
		return // BSD's sed -i ''
	}
	spec := r.spec
	role := spec.roleAt(r.skipped+len(r.operands), math.MaxInt)
	takesArguments := role == roleSource || role == roleProgram && spec.repeated < 0
	switch {
	case role == roleSub:
		r.subcommand(v)
	case role == roleCommand || role == roleLine:
		r.uses = append(r.uses, use{role, v})
		r.rest = r.argv[r.position():]
		r.takeRest()
	case takesArguments:
		r.uses = append(r.uses, use{role, v})
		r.scriptArguments(v)
	case spec == unknownProgram:
		r.guessPath(v, r.mayBeValue)
	default:
		r.operands = append(grown(r.operands), v)
	}
	r.mayBeValue = false
}

func (r *argReader) subcommand(v word) {
	sub := findProgram(r.spec.name + " " + v.text)
	if r.subcommandAt == 0 {
		r.Leading++
	}
	if sub == nil && r.spec.runsTools {
		r.noteTool(v)
	}
	if sub == nil && r.mayBeValue {
		return
	}
	if r.subcommandAt == 0 {
		r.subcommandAt = r.position()
	}
	r.spec = cmp.Or(sub, unknownProgram)
}

// noteTool notes that the words from v on may be a command, if v names a program
// with subcommands: pnpm prisma db push, python manage.py flush.
func (r *argReader) noteTool(v word) {
	spec := findProgram(programName(v.text))
	if spec != nil && spec.has(roleSub) && r.tool == nil {
		rest := r.unread
		if len(rest) > 0 && rest[0].text == "--" { // As in npm run prisma -- db push.
			rest = rest[1:]
		}
		r.tool = append([]word{v}, rest...)
	}
}

// scriptArguments takes the words after a script's file.
func (r *argReader) scriptArguments(script word) {
	if r.spec.runsTools {
		r.noteTool(script)
	}
	r.rest = r.takeRest()
	if r.mode(roleInline) {
		return
	}
	previous := script
	for _, v := range r.rest {
		r.guessPath(v, strings.HasPrefix(previous.text, "-"))
		previous = v
	}
}

// assignRoles gives roles to the operands, and to the files that stand in for them.
func (inv *invocation) assignRoles() {
	spec, in := inv.spec, inv.w.in
	n := inv.skipped + len(inv.operands)
	if inv.hasUse(roleInto) {
		n++ // An option stands in for the last operand.
	}
	for i, v := range inv.operands {
		r := spec.roleAt(inv.skipped+i, n)
		if r == roleText && inv.mode(roleShow) {
			r = roleRead
		}
		if r != roleText && inv.w.spend(commandCost) {
			inv.uses = append(grown(inv.uses), use{r, v})
		}
	}
	if spec.isCmdlet && spec.repeated >= 0 && in != nil && in.names && inv.w.spend(len(in.text)) {
		for line := range strings.Lines(string(in.text)) {
			inv.uses = append(inv.uses, use{spec.operands[spec.repeated], in.item(strings.TrimSpace(line))})
		}
	}
	readsPipe := spec.implied == roleRead && in != nil
	if spec.implied != "" && !inv.hasUse(spec.implied) && !readsPipe {
		inv.uses = append(inv.uses, use{spec.implied, word{text: "."}})
	}
}

func (inv *invocation) hasUse(r role) bool {
	return slices.ContainsFunc(inv.uses, func(u use) bool { return u.role == r })
}

// guessPath takes an argument of an unknown program or script: whatever that does
// with a path, it is likely to read it. After a flag, as in --key PATH, it is
// more likely to use the file than to show it.
func (inv *invocation) guessPath(v word, afterFlag bool) {
	s := v.text
	speltAsPath := isAbs(s) || strings.HasPrefix(s, "~/") || strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../")
	if speltAsPath && !afterFlag && !strings.ContainsAny(s, " \n") {
		inv.uses = append(inv.uses, use{roleRead, v})
	}
}
