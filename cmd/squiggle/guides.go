package main

import "github.com/spf13/cobra"

func guidesCommand() *cobra.Command { return &cobra.Command{Use: "guides"} }
