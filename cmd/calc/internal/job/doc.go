// Package job holds the work that the command line and the protocol share, beyond what the public packages do.
//
// A job is a plain struct, which flags fill and which the protocol decodes. Its method takes an open book,
// and returns what --json prints. A job prints nothing, and its errors name no flag.
package job
