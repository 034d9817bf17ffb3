package vr

// Guide tells a model how to use the reader. It fits on one screen.
const Guide = `Read this repository only through "vanzik vr", in your shell. It records what
you look at, so that a person can follow your work. Other readers are blocked.

  vanzik vr ls [DIR]                  list files
  vanzik vr grep PATTERN [PATH...]    search; -i -F -w -l -C N -g '*.go'
  vanzik vr outline FILE              definitions, with their line numbers
  vanzik vr read FILE[:START-END]     numbered lines; long files come in pages
  vanzik vr log [PATH...]             commits; -n N
  vanzik vr diff [PATH...]            uncommitted changes; --from REV, --name-only
  vanzik vr note -f FILE:START-END -t KIND "text"

Add --rev REV to see a commit; with diff, that shows what the commit changed.
PATTERN is a regular expression as in ripgrep: a|b, not a\|b.

Find the place with grep or outline, then read just those lines. Ask for a
range rather than piping into head or grep: all that vr prints counts as read.
When you conclude something, pin a note to the lines that show it. KIND is one
word, such as finding, question or summary.

Files outside the repository, and those that the policy protects, are refused.
Never set or change VR_LOG. If the trace cannot be written, stop and say so.
`
