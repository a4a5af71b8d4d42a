# Completion of krog for fish, which data/completions/write.py makes from fish.in.

function __krog_is --description 'Test whether the command so far is these words'
    set -l commands 'key new' key 'key import' 'key watch' 'key show' backup restore sheet 'key export' 'key passwd' add join link circles demo balance watch network pay payments 'prepare pay' prepare 'prepare join' 'prepare name' send sign frames log cap receipt verify name find contacts 'contacts add' 'contacts remove' history entry label request requests till refund audit copies alarm 'alarm export' 'alarm check' 'alarm publish' 'alarm dismiss'
    set -l valued --home --circle --passphrase-file --timeout --directory --directory-key --new-passphrase-file --after --once --max --memo --batch --encoding --at --link --from --to --format --output --expires --qr --sample
    set -l found
    set -l option
    for word in (commandline -opc)[2..]
        if set -q option[1]
            set option
        else if contains -- $word $valued
            set option $word
        else if contains -- (string join -- ' ' $found $word) $commands
            set -a found $word
        end
    end
    test "$found" = "$argv"
end

complete -c krog -f
complete -c krog -l home -x -a '(__fish_complete_directories)' -d 'use this folder as the home (else KROG_HOME)'
complete -c krog -l circle -x -d 'use the home of this name or circle'
complete -c krog -l json -d 'print one JSON object, also on failure'
complete -c krog -l passphrase-file -r -F -d 'read the passphrase from the file'"'"'s first line'
complete -c krog -l timeout -x -d 'give up after this long (default 30)'
complete -c krog -l offline -d 'open no socket'
complete -c krog -l allow-local -d 'let a circle that is being added be on this machine'
complete -c krog -l directory -x -d 'seek a circle that has moved here; may be repeated'
complete -c krog -l directory-key -x -d 'trust this key'"'"'s directory instead of the usual one'
complete -c krog -l plain -d 'use numbered menus instead of the full screen'
complete -c krog -l help -d 'show this help, or a command'"'"'s'
complete -c krog -l version -d 'show the version'
complete -c krog -n '__krog_is' -a key -d 'new, import, watch, show, export, passwd'
complete -c krog -n '__krog_is' -a backup -d 'write all that the relays can'"'"'t give back, encrypted'
complete -c krog -n '__krog_is' -a restore -d 'fill a new home from a backup'
complete -c krog -n '__krog_is' -a sheet -d 'print the link and encrypted key as an HTML page'
complete -c krog -n '__krog_is' -a add -d 'verify a circle and pin it to this home'
complete -c krog -n '__krog_is' -a join -d 'ask to become a member'
complete -c krog -n '__krog_is' -a link -d 'show the link that others pay you by'
complete -c krog -n '__krog_is' -a circles -d 'list your homes, one for each circle'
complete -c krog -n '__krog_is' -a demo -d 'try the wallet on practice circles, in a scratch home'
complete -c krog -n '__krog_is' -a balance -d 'prove your balance'
complete -c krog -n '__krog_is' -a watch -d 'print each entry of yours as it becomes final'
complete -c krog -n '__krog_is' -a network -d 'show the relays, the witnesses and the proof'
complete -c krog -n '__krog_is' -a pay -d 'pay a key, a link or a contact, in their currency'
complete -c krog -n '__krog_is' -a payments -d 'move open payments on, and list them all'
complete -c krog -n '__krog_is' -a prepare -d 'pay, join, name'
complete -c krog -n '__krog_is' -a send -d 'send what the box signed; it can be repeated'
complete -c krog -n '__krog_is' -a sign -d 'check and show a prepared file, and print it signed'
complete -c krog -n '__krog_is' -a frames -d 'show a file as moving QR codes (BBQr)'
complete -c krog -n '__krog_is' -a log -d 'list the payments and files signed in this home'
complete -c krog -n '__krog_is' -a cap -d 'show or set the most that this home signs in 24 hours'
complete -c krog -n '__krog_is' -a receipt -d 'print the proof of a payment, made or received'
complete -c krog -n '__krog_is' -a verify -d 'check a receipt, without a network'
complete -c krog -n '__krog_is' -a name -d 'publish the name that members find you by'
complete -c krog -n '__krog_is' -a find -d 'find members by name'
complete -c krog -n '__krog_is' -a contacts -d 'list your own names for people'
complete -c krog -n '__krog_is' -a history -d 'list your entries, or those of 2026-Q4, say'
complete -c krog -n '__krog_is' -a entry -d 'show one entry'"'"'s evidence, by note or number'
complete -c krog -n '__krog_is' -a label -d 'keep words with a payment, by note or number'
complete -c krog -n '__krog_is' -a request -d 'ask for a payment, with a link and a QR code'
complete -c krog -n '__krog_is' -a requests -d 'see which requests are paid, or show one again'
complete -c krog -n '__krog_is' -a till -d 'open the shop'"'"'s till; a watched key is enough'
complete -c krog -n '__krog_is' -a refund -d 'pay back what you received, or part of it'
complete -c krog -n '__krog_is' -a audit -d 'check the whole ledger, going on from the last audit'
complete -c krog -n '__krog_is' -a copies -d 'see by a random sample what each relay really keeps'
complete -c krog -n '__krog_is' -a alarm -d 'show whether the circle has forked'
complete -c krog -n '__krog_is key new' -l dice -d 'mix your own dice rolls into it'
complete -c krog -n '__krog_is key' -a new -d 'make a key, kept under a passphrase'
complete -c krog -n '__krog_is key' -a import -d 'read hex, an nsec or an ncryptsec from standard input'
complete -c krog -n '__krog_is key' -a watch -d 'follow a key without holding its secret'
complete -c krog -n '__krog_is key' -a show -d 'show the public key'
complete -c krog -n '__krog_is key' -a export -d 'print the key as an ncryptsec, under its passphrase'
complete -c krog -n '__krog_is key' -a passwd -d 'change the key'"'"'s passphrase'
complete -c krog -n '__krog_is backup' -F
complete -c krog -n '__krog_is restore' -F
complete -c krog -n '__krog_is key passwd' -l new-passphrase-file -r -F -d 'read the new one from this file'
complete -c krog -n '__krog_is join' -l yes -d 'don'"'"'t ask for confirmation'
complete -c krog -n '__krog_is watch' -l after -x -d 'start with the entries numbered above SEQ'
complete -c krog -n '__krog_is pay' -l yes -d 'don'"'"'t ask for confirmation'
complete -c krog -n '__krog_is pay' -l once -x -d 'pay at most once for this token, however often run'
complete -c krog -n '__krog_is pay' -l again -d 'pay although the same was just paid or is open'
complete -c krog -n '__krog_is pay' -l max -x -d 'refuse if it costs more, in your currency'
complete -c krog -n '__krog_is pay' -l memo -x -d 'keep these words with it, in this home only'
complete -c krog -n '__krog_is pay' -l batch -r -F -d 'the payroll, as a spreadsheet saves it'
complete -c krog -n '__krog_is pay' -l encoding -x -d 'the file'"'"'s encoding, such as windows-1250'
complete -c krog -n '__krog_is prepare pay' -l at -x -d 'post-date it: 14:30, 2026-12-24T14:30 or +20m'
complete -c krog -n '__krog_is prepare pay' -l once -x -d 'pay at most once for this token, however often run'
complete -c krog -n '__krog_is prepare pay' -l again -d 'pay although the same was just paid or is open'
complete -c krog -n '__krog_is prepare pay' -l max -x -d 'refuse if it costs more, in your currency'
complete -c krog -n '__krog_is prepare pay' -l memo -x -d 'keep these words with it, in this home only'
complete -c krog -n '__krog_is prepare pay' -l batch -r -F -d 'the payroll, as a spreadsheet saves it'
complete -c krog -n '__krog_is prepare pay' -l encoding -x -d 'the file'"'"'s encoding, such as windows-1250'
complete -c krog -n '__krog_is prepare' -a pay -d 'print a payment to carry to the signing box'
complete -c krog -n '__krog_is prepare' -a join -d 'the same for asking to join'
complete -c krog -n '__krog_is prepare' -a name -d 'the same for taking a public name'
complete -c krog -n '__krog_is send' -l wait -d 'wait until a post-dated payment is due'
complete -c krog -n '__krog_is send' -F
complete -c krog -n '__krog_is sign' -l yes -d 'don'"'"'t ask for confirmation'
complete -c krog -n '__krog_is sign' -F
complete -c krog -n '__krog_is frames' -F
complete -c krog -n '__krog_is cap' -a 'off'
complete -c krog -n '__krog_is verify' -l link -x -d 'the circle to check it against, if not the home'"'"'s'
complete -c krog -n '__krog_is verify' -l online -d 'also ask the relays for witnesses and copies'
complete -c krog -n '__krog_is verify' -F
complete -c krog -n '__krog_is contacts' -a add -d 'save a key or a link under a name'
complete -c krog -n '__krog_is contacts' -a remove -d 'forget a contact'
complete -c krog -n '__krog_is history' -l from -x -d 'start with this day of the circle'
complete -c krog -n '__krog_is history' -l to -x -d 'end with this one'
complete -c krog -n '__krog_is history' -l format -x -a 'csv hledger' -d 'print csv or hledger, also with --json'
complete -c krog -n '__krog_is history' -l output -r -F -d 'write that to a new file, as CSV for Excel too'
complete -c krog -n '__krog_is request' -l memo -x -d 'say what it is for, in the link only'
complete -c krog -n '__krog_is request' -l expires -x -d 'let it expire after 90s, 15m, 2h or 7d, say'
complete -c krog -n '__krog_is request' -l wait -d 'wait until it is paid, or has expired'
complete -c krog -n '__krog_is request' -l qr -r -F -d 'write the QR code to a .png or .svg file'
complete -c krog -n '__krog_is requests' -l wait -d 'wait until it is paid, or has expired'
complete -c krog -n '__krog_is requests' -l qr -r -F -d 'write the QR code to a .png or .svg file'
complete -c krog -n '__krog_is refund' -l yes -d 'don'"'"'t ask for confirmation'
complete -c krog -n '__krog_is refund' -l again -d 'refund although the same was just refunded'
complete -c krog -n '__krog_is refund' -l link -x -d 'the payer'"'"'s circle, if this home doesn'"'"'t know it'
complete -c krog -n '__krog_is refund' -l memo -x -d 'keep these words with it, in this home only'
complete -c krog -n '__krog_is audit' -l full -d 'start again from block 1'
complete -c krog -n '__krog_is copies' -l sample -x -d 'draw this many blocks (default 20)'
complete -c krog -n '__krog_is alarm' -a export -d 'write the fork'"'"'s evidence to a file'
complete -c krog -n '__krog_is alarm' -a check -d 'test someone'"'"'s evidence of a fork'
complete -c krog -n '__krog_is alarm' -a publish -d 'make the fork public on the circle'"'"'s relays'
complete -c krog -n '__krog_is alarm' -a dismiss -d 'go on with the branch that was verified first'
complete -c krog -n '__krog_is alarm export' -F
complete -c krog -n '__krog_is alarm check' -F
