package shell

import (
	"slices"
	"strings"
)

// runSwitches are the long options of docker run that take no value.
var runSwitches = []string{
	"--rm", "--detach", "--interactive", "--tty", "--init", "--privileged", "--read-only", "--publish-all", "--quiet",
	"--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "--use-api-socket", "--replace", "--help",
}

// imageProgram returns the program that a tool's own image starts, if it is a well-known one.
func imageProgram(image string) string {
	name, _, _ := strings.Cut(programName(image), ":")
	switch name {
	case "terraform", "kubectl", "helm", "pulumi", "rclone", "restic", "flyway", "liquibase":
		return name
	case "opentofu":
		return "tofu"
	case "aws-cli":
		return "aws"
	}
	return ""
}

// containerCommand returns what the words after "docker run" start in the container.
func containerCommand(words []word) []word {
	var entry word
	for len(words) > 0 && strings.HasPrefix(words[0].text, "-") {
		option := words[0]
		words = words[1:]
		name, _, attached := strings.Cut(option.text, "=")
		takesNext := !attached && name != "--" && !slices.Contains(runSwitches, name)
		if !strings.HasPrefix(name, "--") {
			// After the letters that are switches comes one with a value, which may be attached.
			takesNext = len(strings.TrimLeft(option.text[1:], "ditPq")) == 1
		}
		var value word
		if takesNext && len(words) > 0 {
			value, words = words[0], words[1:]
		} else if attached {
			value = option.cut(len(name) + 1)
		}
		if name == "--entrypoint" {
			entry = value
		}
	}
	if len(words) == 0 {
		return nil
	}
	image, argv := words[0], words[1:]
	namesProgram := len(argv) > 0 && argv[0].text == imageProgram(image.text)
	if entry.text == "" && !namesProgram {
		entry = word{text: imageProgram(image.text)}
	}
	if entry.text == "" {
		return argv
	}
	return append([]word{entry}, argv...)
}

// followContainer fills in Contained. Those commands are kept out of the script's own.
func (inv *invocation) followContainer() {
	if inv.Leading == 0 || !slices.Contains([]string{"docker", "podman", "nerdctl"}, inv.Name) {
		return
	}
	verbs := inv.Args[inv.Leading-1:]
	if verbs[0] == "container" {
		verbs = verbs[1:]
	}
	if len(verbs) == 0 || verbs[0] != "run" {
		return
	}
	w := inv.w
	argv := containerCommand(inv.argv[slices.Index(inv.Words, "run")+1:])
	commands, pipelines := len(w.Commands), len(w.Pipelines)
	parent, out := w.process, w.out
	w.remote, w.via, w.errexit = true, append(slices.Clip(w.via), inv.Name), false
	w.out = &stream{}
	w.subshell(func() { w.nested(func() { w.run(argv, false) }) })
	w.process, w.out = parent, out

	inv.Contained = slices.Clone(w.Commands[commands:])
	w.Commands, w.Pipelines = w.Commands[:commands], w.Pipelines[:pipelines]
	if slices.ContainsFunc(inv.flagValues("v", "volume", "mount"), isHostMount) && slices.ContainsFunc(inv.Contained, deletes) {
		inv.addLoss(Deleted, unknown("${mounted}"))
	}
}

// isHostMount tells a folder of this machine from a named volume.
func isHostMount(mount string) bool {
	return strings.IndexAny(mount, "/.~$") == 0 || strings.Contains(mount, "type=bind")
}

func deletes(c Command) bool {
	spec := findProgram(c.Name)
	return spec != nil && spec.has(roleDelete) || slices.Contains(c.Words, "-delete")
}
