package settingsedit

import "bytes"

const bom = "\xef\xbb\xbf"

// TrimBOM returns data without the byte order mark that some editors put first.
// It is for reading a file: edits keep the mark.
func TrimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte(bom)) }
