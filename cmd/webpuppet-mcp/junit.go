package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit reports each flow as one test case.
func writeJUnit(path string, results []flowResult) error {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	suite, took := junitSuite{Name: "flows", Tests: len(results)}, time.Duration(0)
	for _, r := range results {
		one := junitCase{Name: r.Name, Class: filepath.Base(r.file), File: r.file, Time: seconds(r.took), Output: strings.Join(r.details(), "\n")}
		if r.Error != nil {
			suite.Failures, one.Failure = suite.Failures+1, &junitFailure{string(r.Error.Code), r.Error.Text, r.failure()}
		} else if r.skipped {
			suite.Skipped, one.Skipped = suite.Skipped+1, &struct{}{}
		}
		suite.Cases, took = append(suite.Cases, one), took+r.took
	}
	suite.Time = seconds(took)
	encoded, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o750)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(encoded)+"\n"), 0o644)
}
