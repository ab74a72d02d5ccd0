// Package job holds the work that the command line and the protocol share, beyond what the public packages do.
//
// A job is a plain struct, which flags fill and which the protocol decodes. Its method takes an open book,
// and returns what --json prints. A job prints nothing, and its errors name no flag: a [FieldError] lets the caller do that.
//
// A sweep has two steps, [Sweep.Compile] and [CompiledSweep.Run]. A [Guard] keeps it from writing over what it reads.
package job
