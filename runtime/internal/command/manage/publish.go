package manage

import (
	"context"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/sshsig"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
)

// Sign writes a signature beside a module's file. Key is an SSH key's file, or "" for the
// user's usual one.
func (p Plugins) Sign(ctx context.Context, source, key string, operator prompt.Prompter) error {
	file, err := p.locate(source)
	if err != nil {
		return err
	}
	module, err := parcel.Read(file)
	if err != nil {
		return err
	}
	keys, done := sshsig.UserKeys(ctx, func(path string) ([]byte, error) {
		passphrase, err := operator.Ask(ctx, "Passphrase for "+path+": ", false)
		return []byte(passphrase), err
	})
	defer done()
	private, err := keys.Signer(key)
	if err != nil {
		return err
	}
	signature, err := module.Sign(private)
	if err != nil {
		return err
	}
	if err := atomicfile.Replace(file+parcel.SignatureSuffix, []byte(signature)); err != nil {
		return err
	}
	signer := parcel.Signer{Key: private.PublicKey()}
	p.printf("wrote %s%s, signed by %v\n  a project trusts that key with: signers = [%q]", file, parcel.SignatureSuffix, signer, signer.Line())
	return nil
}

// Push puts a module in a registry, with its signature. With replace, it may take the place
// of a version that is there.
func (p Plugins) Push(ctx context.Context, source, address string, replace bool) error {
	module, err := p.examine(ctx, source)
	if err != nil {
		return err
	}
	signer, err := p.project.Signers.Identify(module.Parcel)
	if err != nil {
		return err
	}
	if address, err = parcel.Push(ctx, module.Parcel, parcel.Release{Address: address, Name: module.Name, Version: module.Version, Replace: replace}); err != nil {
		return err
	}
	p.printf("pushed %s to %s\n  sha256 %s", title(module.Name, module.Version), address, module.SHA256)
	if signer == nil {
		p.screen.Println("  not signed")
	} else {
		p.printf("  signed by %v", signer)
	}
	return nil
}
