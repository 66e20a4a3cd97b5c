// Package browser tests the project's web pages in a real Chromium, at the widths
// of a desktop, a tablet and a phone. It exports nothing.
//
// The tests use the browser that CRONEXPR_CHROMIUM names, or else chromium on
// PATH. With neither they are skipped, so name one where they must run. If
// CRONEXPR_SCREENSHOTS names a directory, they save pictures there.
package browser
