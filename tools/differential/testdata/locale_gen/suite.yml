action: community.general.locale_gen
# These locales are the quickest to build.
setup: printf '# A list\n# en_GB ISO-8859-1\n# en_IE ISO-8859-1\n# en_IE@euro ISO-8859-15\n' >/etc/locale.gen
observe: locale -a
states:
  absent: ""
  built: sed -i 's/^# en_IE /en_IE /' /etc/locale.gen; locale-gen >/dev/null
  built-by-hand: localedef -i en_IE -f ISO-8859-1 en_IE
cases:
  - {state: absent, args: {name: en_IE}}
  - {state: absent, args: {name: en_NZ}}
  - {state: absent, args: {name: xx_YY}}
  - {state: absent, args: {name: C.UTF-8}}
  - {state: absent, args: {name: C.UTF-8, state: absent}}
  - {state: built, args: {name: en_IE, state: absent}}
  - {state: built, args: {name: [en_IE, en_GB], state: absent}}
  - {state: built-by-hand, args: {name: [en_IE, en_GB]}}
scrub: [{text: 'size=\d+ sha1=\w+', with: built}]
except:
  - {at: 'files\./etc/locale\.gen$', got: ^$, want: content=kept, why: 'Ansible writes the file again, as it was.'}
  - {at: '^(check|run)\.', case: en_NZ, why: 'Ansible says ok, and builds nothing, for a supported locale that has no line in the file.'}
