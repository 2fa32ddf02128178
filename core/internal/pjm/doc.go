// Package pjm knows Fujitsu PJM and no site's limits.
//
// On the way in, a [Definition] renders to a script, and [ParseScript] reads any
// script as pjsub would, into the one [Request] that is checked. On the way out,
// parsers turn the commands' answers into a [Job], and [Client] picks the form of
// pjstat that a site accepts. Output that is not understood is an error that
// shows it, never an empty list.
package pjm
