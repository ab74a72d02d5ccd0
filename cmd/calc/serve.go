package main

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/calc/calc/cmd/calc/internal/server"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Take requests from another program, on standard input and output",
		Long: `Take requests from the program that started calc, as the Python package does, until standard input ends.
It opens no socket. The manual's page on the protocol has the requests.`,
		Example: `  calc serve`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			signal.Ignore(syscall.SIGPIPE) // so that a save can tidy up after the client has gone
			return server.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), version())
		},
	}
}
