package policytest

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
}

// WriteJUnit writes results as JUnit XML, with one suite for each file.
func WriteJUnit(w io.Writer, results []Result) error {
	var report struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}
	var s *junitSuite
	for _, r := range results {
		if s == nil || s.Name != r.File {
			s = &junitSuite{Name: r.File}
			report.Suites = append(report.Suites, s)
		}
		c := junitCase{Name: r.Name, Class: r.File, Line: r.Line}
		if !r.Passed {
			c.Failure = &junitFailure{r.Failure}
			s.Failures++
			report.Failures++
		}
		s.Cases = append(s.Cases, c)
		s.Tests++
		report.Tests++
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
