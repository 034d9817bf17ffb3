// Package settingsedit edits other people's settings files without
// reformatting them, and writes them back safely.
//
// Start with [Read], parse the bytes with [ParseJSON] or [ParseTOML], edit the
// [Document], and hand the result to a [Plan], which shows it as a diff or
// applies it. [InsertYAML] and [Section] add text to YAML and to plain files.
//
// # Guarantees of an edit
//
//   - Bytes outside the edit stay: key order, number spelling, escapes, comments,
//     line endings, the byte order mark and the final newline.
//   - Adding a key or element only inserts text, laid out like its neighbours.
//   - Setting a value that is already there changes nothing.
//   - Removing what was added gives back the original bytes, in a later run too
//     if the [Ledger] is kept. What the user has edited meanwhile stays.
//   - Each result is parsed again, and must differ in meaning by the edit alone.
//   - An edit that fails changes nothing. The error is an [*Error] with the
//     position and the cause.
//
// # Guarantees of a write
//
//   - A file is at all times whole: the old one or the new one.
//   - If a plan fails, none of its files has changed.
//   - A file that changed after it was read is not overwritten. Programs that
//     ignore the lock can slip in only between the last look and the rename.
//   - Symbolic links are followed and stay. So do the mode, the owner, the
//     access control list (except on macOS and the BSDs) and the extended
//     attributes (on Linux and macOS). If one cannot be kept, the write fails.
//   - No lock file or temporary file stays in the user's folders.
//
// A [Document] may be read from several goroutines, but edited from only one.
package settingsedit
