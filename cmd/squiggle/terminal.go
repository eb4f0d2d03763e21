package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// An exitStatus ends a command that has printed all its output.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// failIf ends a command with status 1 if it has found something wrong.
func failIf(failed bool) error {
	if failed {
		return exitStatus(1)
	}
	return nil
}

// tell prints a line of our own, with the commands that it names spelled so that they run.
func tell[T any](out io.Writer, line T) { fmt.Fprintln(out, wire.Runnable(fmt.Sprint(line))) }

// refuse prints why a valid request was not carried out, and ends the command with status 1.
func refuse(cmd *cobra.Command, reason error) error {
	tell(cmd.ErrOrStderr(), "error: "+reason.Error())
	return exitStatus(1)
}

// pathDisplay formats a workspace's paths: relative if the current folder is its root, and else absolute.
func pathDisplay(root string) func(string) string {
	if fspath.Real(".") == root {
		return func(path string) string { return path }
	}
	return func(path string) string { return filepath.Join(root, path) }
}

// show prints a reply. A refusal ends the command with status 1.
func show(cmd *cobra.Command, answer wire.Answer) error {
	defer answer.Delivered()
	if answer.Error != nil {
		return refuse(cmd, errors.New(answer.Output()))
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), answer.Output())
	return err
}

// writeJSON prints a value for scripts.
func writeJSON[T any](cmd *cobra.Command, value T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// create writes a new file, and refuses to replace one.
func create(cmd *cobra.Command, name string, text []byte, help, next string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return refuse(cmd, message.New("%s already exists; nothing was changed", name).WithHelp("%s", help))
	} else if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err == nil {
		tell(cmd.OutOrStdout(), "wrote "+name+"; "+next)
	}
	return err
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// confirm asks the user, unless yes is set. It takes anything but a yes for a no, an interrupt included, and then says undone.
func confirm(cmd *cobra.Command, yes bool, question, undone string) error {
	if yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return message.New("there is no terminal to ask on; %s", undone).
			WithHelp("the user can run `%s` in a terminal; their own scripts can add --yes", cmd.CommandPath())
	}
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	fmt.Fprintln(cmd.OutOrStdout(), undone)
	return exitStatus(1)
}
