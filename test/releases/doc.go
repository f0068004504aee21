// Package releases checks today's code against what each release wrote and promised, which is in testdata.
// The gate's and the cloud's own files are checked beside their code.
package releases
