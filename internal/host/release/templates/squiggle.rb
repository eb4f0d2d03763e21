class Squiggle < Formula
  desc "Tell a coding agent which errors its change introduced"
[[- with .Address]]
  homepage "[[.]]"
[[- end]]
  version "[[.Version]]"
[[- with .BrewLicense]]
  license [[.]]
[[- end]]
[[range .Archives]]
  if OS.[[.System]]? && Hardware::CPU.[[.Arch]]?
    url "[[or $.Releases "file://#{__dir__}"]]/[[.Name]]"
    sha256 "[[.Sum]]"
  end
[[- end]]

  def install
    bin.install "squiggle", "squiggle-hook"
    doc.install "THIRD_PARTY_NOTICES.txt", Dir["docs/*"]
    generate_completions_from_executable(bin/"squiggle", "completion")
  end

  def caveats
    "Run `squiggle install` to wire it into your coding agents."
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/squiggle version")
  end
end
