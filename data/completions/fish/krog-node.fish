# Completion of krog-node for fish, which data/completions/write.py makes from fish.in.

function __krog_node_is --description 'Test whether the command so far is these words'
    set -l commands init run witness host 'host remove' policy link status doctor pending members admit limit leave admission invite withdraw correct invitations import relays 'relay add' relay 'relay remove' api 'partner add' partner 'partner remove' signpost 'heart appoint' heart 'heart circle-key' rates restore practice
    set -l valued --home --name --currency --api --relay --limit --tz --morning --listen --rates --root-relay --operator --others --format --days --encoding --required --notice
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

complete -c krog-node -f
complete -c krog-node -l home -x -a '(__fish_complete_directories)' -d 'The node'"'"'s folder; else $KROG_NODE_HOME'
complete -c krog-node -l json -d 'Print one JSON object'
complete -c krog-node -l allow-local -d 'Allow ws:, http: and loopback addresses'
complete -c krog-node -l force -d 'Override a safety check that names this option'
complete -c krog-node -l help -d 'Show this help'
complete -c krog-node -l version -d 'Show the version'
complete -c krog-node -n '__krog_node_is' -a init -d 'Make the keys and found a circle'
complete -c krog-node -n '__krog_node_is' -a run -d 'Book, publish and serve until stopped'
complete -c krog-node -n '__krog_node_is' -a witness -d 'Verify a circle'"'"'s ledger, and offer to be one of its witnesses'
complete -c krog-node -n '__krog_node_is' -a host -d 'Keep a circle'"'"'s ledger on this box'"'"'s relay'
complete -c krog-node -n '__krog_node_is' -a policy -d 'Be strfry'"'"'s write policy for the hosted circles'
complete -c krog-node -n '__krog_node_is' -a link -d 'Print the circle'"'"'s link'
complete -c krog-node -n '__krog_node_is' -a status -d 'Show the node, its relays and what is open'
complete -c krog-node -n '__krog_node_is' -a doctor -d 'Check the relays, the API, the clock and the rates'
complete -c krog-node -n '__krog_node_is' -a pending -d 'List who waits to be admitted'
complete -c krog-node -n '__krog_node_is' -a members -d 'List the members'
complete -c krog-node -n '__krog_node_is' -a admit -d 'Let someone in'
complete -c krog-node -n '__krog_node_is' -a limit -d 'Set what a member may owe'
complete -c krog-node -n '__krog_node_is' -a leave -d 'Let a member go, at balance 0'
complete -c krog-node -n '__krog_node_is' -a admission -d 'Show or set how newcomers get in'
complete -c krog-node -n '__krog_node_is' -a invite -d 'Make a link that admits one person'
complete -c krog-node -n '__krog_node_is' -a withdraw -d 'End an invitation that is unused'
complete -c krog-node -n '__krog_node_is' -a correct -d 'Replace an unused invitation with a new link'
complete -c krog-node -n '__krog_node_is' -a invitations -d 'List the invitations'
complete -c krog-node -n '__krog_node_is' -a import -d 'Invite a LETS from a CSV of name, balance, limit'
complete -c krog-node -n '__krog_node_is' -a relays -d 'Show how each relay has answered and what it has kept'
complete -c krog-node -n '__krog_node_is' -a relay -d 'add, remove'
complete -c krog-node -n '__krog_node_is' -a api -d 'Move the node'"'"'s public address'
complete -c krog-node -n '__krog_node_is' -a partner -d 'add, remove'
complete -c krog-node -n '__krog_node_is' -a signpost -d 'Tell wallets the partners, and name a member'
complete -c krog-node -n '__krog_node_is' -a heart -d 'appoint, circle-key'
complete -c krog-node -n '__krog_node_is' -a rates -d 'Show what a source of rates gives'
complete -c krog-node -n '__krog_node_is' -a restore -d 'Rebuild a home from its keys and the relays'
complete -c krog-node -n '__krog_node_is' -a practice -d 'Run two practice circles with made-up members'
complete -c krog-node -n '__krog_node_is init' -l name -x -d 'The circle'"'"'s name'
complete -c krog-node -n '__krog_node_is init' -l currency -x -d 'Such as EUR or HOUR; it never changes'
complete -c krog-node -n '__krog_node_is init' -l api -x -d 'Where wallets will reach this node'
complete -c krog-node -n '__krog_node_is init' -l relay -x -d 'Four or more, of three or more operators'
complete -c krog-node -n '__krog_node_is init' -l limit -x -d 'What a new member may owe; else 0'
complete -c krog-node -n '__krog_node_is init' -l open -d 'Admit whoever asks, with limit 0'
complete -c krog-node -n '__krog_node_is init' -l tz -x -d 'The zone of the circle'"'"'s days; else UTC'
complete -c krog-node -n '__krog_node_is init' -l morning -x -d 'When its day starts; else 4'
complete -c krog-node -n '__krog_node_is init' -l bootstrap -d 'Make do with two operators'
complete -c krog-node -n '__krog_node_is init' -l yes -d 'Ask nothing, even on a terminal'
complete -c krog-node -n '__krog_node_is run' -l listen -x -d 'Where the reverse proxy finds it'
complete -c krog-node -n '__krog_node_is run' -l rates -r -F -d 'The ECB'"'"'s daily XML'
complete -c krog-node -n '__krog_node_is run' -l root-relay -x -d 'List the circle in this directory'
complete -c krog-node -n '__krog_node_is witness' -l operator -x -d 'Who keeps this machine, as its relay is listed'
complete -c krog-node -n '__krog_node_is witness' -l api -x -d 'Where wallets can reach this box, if they can'
complete -c krog-node -n '__krog_node_is host' -a remove -d 'Stop taking a circle'"'"'s events'
complete -c krog-node -n '__krog_node_is host' -l policy-only -d 'Keep no events, since strfry does'
complete -c krog-node -n '__krog_node_is policy' -l root -d 'Keep the directory of all circles too'
complete -c krog-node -n '__krog_node_is policy' -l others -x -d 'For events of no circle; else accept'
complete -c krog-node -n '__krog_node_is doctor' -l repair -d 'Send the relays the copies that they lack'
complete -c krog-node -n '__krog_node_is members' -l format -x -a 'csv' -d 'Print it for a spreadsheet'
complete -c krog-node -n '__krog_node_is members' -l csv -d 'The same'
complete -c krog-node -n '__krog_node_is admit' -l limit -x -d 'What they may owe'
complete -c krog-node -n '__krog_node_is admission' -l open -d 'Admit whoever asks, with limit 0'
complete -c krog-node -n '__krog_node_is admission' -l closed -d 'Put them on the waiting list'
complete -c krog-node -n '__krog_node_is admission' -l limit -x -d 'What a new member may owe'
complete -c krog-node -n '__krog_node_is invite' -l limit -x -d 'What they may owe'
complete -c krog-node -n '__krog_node_is invite' -l days -x -d 'How long a link works; else 90'
complete -c krog-node -n '__krog_node_is correct' -l name -x -d 'Their right name'
complete -c krog-node -n '__krog_node_is correct' -l limit -x -d 'What they may owe'
complete -c krog-node -n '__krog_node_is correct' -l days -x -d 'How long a link works; else 90'
complete -c krog-node -n '__krog_node_is invitations' -l format -x -a 'csv' -d 'Print it for a spreadsheet'
complete -c krog-node -n '__krog_node_is invitations' -l csv -d 'The same'
complete -c krog-node -n '__krog_node_is import' -l dry-run -d 'Only check the file'
complete -c krog-node -n '__krog_node_is import' -l encoding -x -d 'The file'"'"'s, such as windows-1250'
complete -c krog-node -n '__krog_node_is import' -l days -x -d 'How long a link works; else 90'
complete -c krog-node -n '__krog_node_is import' -F
complete -c krog-node -n '__krog_node_is relay add' -l archive -d 'as an archive, which has no operator'
complete -c krog-node -n '__krog_node_is relay' -a add -d 'Fill a relay, and then list it'
complete -c krog-node -n '__krog_node_is relay' -a remove -d 'Stop listing a relay'
complete -c krog-node -n '__krog_node_is partner add' -l limit -x -d 'How far trade may tip either way'
complete -c krog-node -n '__krog_node_is partner' -a add -d 'Trade with a circle, or change its limit'
complete -c krog-node -n '__krog_node_is partner' -a remove -d 'Stop trading with a circle'
complete -c krog-node -n '__krog_node_is heart appoint' -l required -x -d 'The votes that decide: more than half'
complete -c krog-node -n '__krog_node_is heart appoint' -l notice -x -d 'Before grave decisions; else 72 hours'
complete -c krog-node -n '__krog_node_is heart' -a appoint -d 'Hand all decisions to stewards, for good'
complete -c krog-node -n '__krog_node_is heart' -a circle-key -d 'Make a new circle key for the Heart to vote in'
complete -c krog-node -n '__krog_node_is rates' -F
complete -c krog-node -n '__krog_node_is practice' -l with-parent -d 'Stop when the process that started it ends'
