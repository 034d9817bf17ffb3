// Package team has the end-to-end tests of a team server: its manual, single
// sign-on, and the released version beside this one.
package team
