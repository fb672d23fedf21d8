- hosts: localhost
  gather_facts: false
  vars:
    t: "{{ '2020-02-29 10:04:05' | to_datetime }}"
    z: "{{ '2020-02-29 10:04:05 +0130' | to_datetime('%Y-%m-%d %H:%M:%S %z') }}"
  tasks:
    - assert:
        that:
          - >-
            (t.time() | string ~ t.time().hour ~ t.time().strftime(' %H %Y') ~ t.time().isoformat('minutes') ~ t.time().replace(1) ~ t.time() | type_debug ~ [t.time()])
            == '10:04:0510 10 190010:0401:04:05time[datetime.time(10, 4, 5)]'
          - >-
            t.time() < t.replace(hour=11).time() and t.time() == t.replace(day=1).time() and t.time() != t and t.time().year is undefined and t.date().hour is undefined
          - >-
            (z.timetz() ~ ' ' ~ z.time() ~ ' ' ~ z.tzinfo ~ ' ' ~ z.tzname() ~ ' ' ~ z.utcoffset() ~ ' ' ~ z.dst() ~ t.tzinfo ~ t.utcoffset() ~ t.fold)
            == '10:04:05+01:30 10:04:05 UTC+01:30 UTC+01:30 1:30:00 NoneNoneNone0'
          - >-
            (t.timetuple() | list + z.utctimetuple() | list + [t.timetuple().tm_yday, t.date().timetuple().tm_hour, t.isocalendar().week, t.isocalendar().year])
            == [2020, 2, 29, 10, 4, 5, 5, 60, -1, 2020, 2, 29, 8, 34, 5, 5, 60, 0, 60, 0, 9, 2020]
          - >-
            (t.fromtimestamp(86400.5, z.tzinfo) ~ ' ' ~ t.utcfromtimestamp(-1.25) ~ ' ' ~ z.astimezone(z.tzinfo.utc) ~ ' ' ~ t.replace(tzinfo=z.tzinfo) ~ ' ' ~ z.replace(tzinfo=none))
            == '1970-01-02 01:30:00.500000+01:30 1969-12-31 23:59:58.750000 2020-02-29 08:34:05+00:00 2020-02-29 10:04:05+01:30 2020-02-29 10:04:05'
          - >-
            (t.strptime('2 Jan 21', '%d %b %y') ~ ' ' ~ t.fromordinal(737484) ~ ' ' ~ t.date().fromordinal(1) ~ ' ' ~ t.fromisocalendar(2020, 53, 7) ~ ' ' ~ t.combine(t.date(), z.timetz()))
            == '2021-01-02 00:00:00 2020-02-29 00:00:00 0001-01-01 2021-01-03 00:00:00 2020-02-29 10:04:05+01:30'
          - >-
            (t.fromisoformat('2021-03-04') ~ ' ' ~ t.fromisoformat('2021-03-04T05:06:07.123456789Z') ~ ' ' ~ t.fromisoformat('20210304 0506-08') ~ ' ' ~ t.time().fromisoformat('05:06') ~ ' ' ~ t.date().fromisoformat('2021-03-04'))
            == '2021-03-04 00:00:00 2021-03-04 05:06:07.123456+00:00 2021-03-04 05:06:00-08:00 05:06:00 2021-03-04'
          - >-
            (t.min ~ ' ' ~ t.max ~ ' ' ~ t.date().max ~ ' ' ~ t.resolution ~ ' ' ~ t.date().resolution)
            == '0001-01-01 00:00:00 9999-12-31 23:59:59.999999 9999-12-31 0:00:00.000001 1 day, 0:00:00'
          - >-
            t.now() > t and t.utcnow() > t and t.date().today() > t.date() and t.now(z.tzinfo) > z and t.astimezone().tzinfo is not none and z.tzinfo == z.tzinfo

    - name: A time of day can be stored
      set_fact: {clock: "{{ t.time() }}"}
    - assert: {that: clock.minute == 4 and clock == t.time()}

    - name: Each of these is an error
      assert: {that: "{{ item }}"}
      register: refused
      ignore_errors: true
      loop:
        - (t.fromisoformat('2021-02-30')) | string is string
        - (t.fromisocalendar(2021, 53, 1)) | string is string
        - (t.fromtimestamp('1')) | string is string
        - (t.fromtimestamp(1e20)) | string is string
        - (t.time() - t.time()) | string is string
        - (t.time() < t) | string is string
        - (t.date().timestamp()) | string is string
    - assert: {that: "refused.results | select('failed') | selectattr('assertion', 'undefined') | length == 7"}
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
